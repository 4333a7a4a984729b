"""The records that travel on topics. Their fields are the public contract."""

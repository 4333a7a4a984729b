"""The periodic rebuild, and the store through which its models reach the workers."""

"""Tables, dates and text as people save them."""

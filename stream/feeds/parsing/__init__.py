"""From a feed's bytes to its entries. `document.parse_feed` chooses the reader."""

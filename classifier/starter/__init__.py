"""The starter knowledge as plain text, and the code that compiles it."""

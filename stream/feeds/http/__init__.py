"""Requests to publishers: guarded against private addresses, paced, limited, and obeying robots.txt."""

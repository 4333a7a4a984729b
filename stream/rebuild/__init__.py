"""The periodic rebuild. `job.py` has its steps in order."""

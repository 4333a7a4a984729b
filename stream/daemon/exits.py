"""How a child process ended, in words."""

import signal


def describe_exit(status: int) -> str:
    return (status < 0 and signal.strsignal(-status)) or f"exit status {status}"

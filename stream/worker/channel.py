"""The socket between the worker and its tagging process."""

import pickle
import socket
from multiprocessing.connection import wait
from typing import Any

from stream.topics.interface import Closing


class Channel(Closing):
    """Pickles straight to and from the socket. `multiprocessing` would copy each page several times more.

    The two ends take turns. An end that has gone, or outlasts the socket's time-out, is an `OSError`.
    """

    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        self._incoming = end.makefile("rb")

    def send(self, message: object) -> None:
        pickle.dump(message, self, pickle.HIGHEST_PROTOCOL)

    def write(self, frame: Any) -> None:
        self._socket.sendall(frame)

    def has_message(self, seconds: float) -> bool:
        return bool(wait([self._socket], seconds))

    def receive(self) -> Any:
        try:
            return pickle.load(self._incoming)
        except (EOFError, pickle.UnpicklingError) as error:
            raise ConnectionResetError from error

    def close(self) -> None:
        self._incoming.close()
        self._socket.close()

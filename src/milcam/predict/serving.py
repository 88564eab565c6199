"""One process holds the GPU, and scores the images of all the others, whose windows it batches."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from queue import SimpleQueue
from threading import Thread
from typing import Any

from milcam.io.images import Pixels, Scores
from milcam.nets.windows import Scorer

Request = tuple[Pixels, Future[Scores | Exception]]


@dataclass(frozen=True)
class RemoteScorer:
    """A `Scorer` that may be sent to any process of this machine."""

    address: Any
    key: bytes

    def __call__(self, images: Iterable[Pixels]) -> Iterator[Scores]:
        for image in images:
            with Client(self.address, authkey=self.key) as connection:
                connection.send(image)
                if isinstance(scores := connection.recv(), Exception):
                    raise scores
            yield scores


@contextmanager
def served(scorer: Scorer) -> Iterator[RemoteScorer]:
    requests: SimpleQueue[Request] = SimpleQueue()
    with Listener(backlog=128, authkey=(key := os.urandom(32))) as listener:
        Thread(target=_accept, args=(listener, requests), daemon=True).start()
        Thread(target=_score, args=(scorer, requests), daemon=True).start()
        yield RemoteScorer(listener.address, key)


def _accept(listener: Listener, requests: SimpleQueue[Request]) -> None:
    def answer(connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):  # its process may have been killed for its memory
            scores = Future[Scores | Exception]()
            requests.put((connection.recv(), scores))
            connection.send(scores.result())

    with suppress(OSError):  # the listener is closed
        while True:
            with suppress(EOFError, ConnectionError, AuthenticationError):
                Thread(target=answer, args=(listener.accept(),), daemon=True).start()


def _score(scorer: Scorer, requests: SimpleQueue[Request]) -> None:
    while batch := [requests.get() for _ in range(max(1, requests.qsize()))]:
        try:
            for (_, future), scores in zip(batch, scorer([image for image, _ in batch]), strict=True):
                future.set_result(scores)
        except Exception as error:
            for future in (future for _, future in batch if not future.done()):
                future.set_result(RuntimeError(str(error)))

"""The pages' way to the runner that started them. `web.server` is the other end."""

import json
import os
import queue
import sys
import threading
from typing import IO, Any, Self


class Runner:
    """Any thread may ask."""

    def __init__(self, answers: IO[bytes], questions: IO[bytes]) -> None:
        self._questions, self._lock = questions, threading.Lock()
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(answers,), daemon=True).start()

    @classmethod
    def attach(cls) -> tuple[Self, dict[str, Any]]:
        """Take over standard input and output, and return the settings too. This process then ends with the runner."""
        questions = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        # What a third party's game prints must not be taken for a question.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        runner = cls(os.fdopen(os.dup(sys.stdin.fileno()), "rb"), questions)
        return runner, json.loads(runner._answers.get())

    def ask(self, question: str, **arguments: object) -> Any:
        """Block until the runner has answered."""
        with self._lock:
            self._questions.write(json.dumps([question, arguments]).encode() + b"\n")
            self._questions.flush()
            return json.loads(self._answers.get())

    def _listen(self, answers: IO[bytes]) -> None:
        try:
            for line in answers:
                self._answers.put(line)
        finally:
            # At once, since the next runner may want the port. This process writes nothing, so nothing is lost.
            os._exit(0)

"""Put on PYTHONPATH, this makes marked pages hang, crash or upset the parser of a real worker.

FAULTS_AT_COMMIT makes a daemon `dawdle` on both sides of each Kafka commit, or `die` just before one.
FAULTS_DAYS_AHEAD sets its clock wrong.
"""

import os
import sys

if days := os.environ.get("FAULTS_DAYS_AHEAD"):
    import time

    time.time = lambda real=time.time: real() + int(days) * 86_400

if any("stream.worker.child" in argument for argument in sys.orig_argv):
    import ctypes
    import resource

    import stream.worker.events

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    real_extract_page = stream.worker.events.extract_page

    def extract_page(html, **options):
        if b"<!--hang-->" in html:
            # In C and holding the interpreter's lock, as a parser would.
            ctypes.PyDLL(None).sleep(3600)
        if b"<!--crash-->" in html:
            ctypes.string_at(0)
        if b"<!--raise-->" in html:
            raise ZeroDivisionError("a bug in the parser")
        return real_extract_page(html, **options)

    stream.worker.events.extract_page = extract_page

elif at_commit := os.environ.get("FAULTS_AT_COMMIT"):
    import signal
    import time

    from kafka import KafkaProducer

    real_commit = KafkaProducer.commit_transaction

    def commit_transaction(producer):
        if at_commit == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.6)
        real_commit(producer)
        time.sleep(0.3)

    KafkaProducer.commit_transaction = commit_transaction

"""If this fails, kafka-python has changed under `patches.py`: check the patch, then note the new checksum."""

import inspect
import zlib

import pytest
from kafka import KafkaProducer
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.producer.record_accumulator import RecordAccumulator
from kafka.producer.sender import Sender

from stream.topics.kafka.patches import read_strictly

RELIED_ON = {
    read_strictly: 0xB89544AE,
    KafkaProducer.close: 0x1050A10C,
    Sender.force_close: 0xA4E43FBB,
    RecordAccumulator.append: 0xBA03554F,
    KafkaNetClient.__init__: 0xB0519D8F,
    KafkaConnectionManager.get_connection: 0x74C91E4C,
}


@pytest.mark.parametrize("function", RELIED_ON, ids=lambda function: function.__qualname__)
def test_the_code_under_a_patch_is_as_it_was(function):
    assert zlib.crc32(inspect.getsource(function).encode()) == RELIED_ON[function]

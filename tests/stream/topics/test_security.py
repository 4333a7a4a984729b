"""TLS, mutual TLS, SASL and access control, on one real broker with a listener for each."""

import shutil
import ssl
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from kafka import KafkaAdminClient
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)

from classifier.errors import InputError, SectorwireError
from deploy.dev_kafka import Cluster, missing_java
from stream.topics import Message, TopicNames, open_topics
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.relay import drain_outbox
from tests.support.command import sectorwire
from tests.support.kafka import environment, eventually, own_settings, require

PASSWORD = "correct-horse"
LOGIN = {"kafka_username": "ann", "kafka_password": PASSWORD}
LISTENERS = {"TLS": "SSL", "MTLS": "SSL", "LOGIN": "SASL_PLAINTEXT", "TLSLOGIN": "SASL_SSL"}
MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    require(not shutil.which("openssl") and "openssl is not installed")
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    # An ordinary authority, without the key usage that Python 3.13 asks for by default.
    for name, options in {"ca": "", "stranger": "", "broker": signed, "ann": signed}.items():
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "store.pem").write_text(
        (folder / "broker.key").read_text() + (folder / "broker.pem").read_text()
    )
    return folder


@pytest.fixture(scope="module")
def cluster(keys, tmp_path_factory):
    require(missing_java())
    module = "org.apache.kafka.common.security"
    users = f'user_ann="{PASSWORD}" user_guest="{PASSWORD}"'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keys / "store.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": keys / "ca.pem",
        "listener.name.mtls.ssl.client.auth": "required",
        "listener.name.tlslogin.sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "listener.name.login.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.login.plain.sasl.jaas.config": f"{module}.plain.PlainLoginModule required {users};",
        "listener.name.tlslogin.plain.sasl.jaas.config": f"{module}.plain.PlainLoginModule required {users};",
        "listener.name.tlslogin.scram-sha-256.sasl.jaas.config": f"{module}.scram.ScramLoginModule required;",
        "listener.name.tlslogin.scram-sha-512.sasl.jaas.config": f"{module}.scram.ScramLoginModule required;",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:ann;User:CN=ann",
    }
    scram = [f"--add-scram={mechanism}=[name=ann,password={PASSWORD}]" for mechanism in MECHANISMS[1:]]
    with Cluster(tmp_path_factory.mktemp("kafka"), 1, None, LISTENERS, properties, scram) as cluster:
        yield cluster


@pytest.fixture
def settings_for(cluster, keys, tmp_path):
    def settings_for(listener, **overrides):
        values = {"kafka_security_protocol": LISTENERS[listener]} | overrides
        if "SSL" in values["kafka_security_protocol"]:
            values.setdefault("kafka_ca_file", "ca.pem")
        values |= {name: keys / value for name, value in values.items() if name.endswith("_file")}
        return own_settings(Path(tempfile.mkdtemp(dir=tmp_path)), cluster.servers(listener), **values)

    return settings_for


def carry_one_record(settings):
    """Through every kind of client: the relay, a worker and a reader."""
    with EmbeddedLog(settings) as log:
        log.append([Message(log.names.articles, b"key", bytes(300_000))])
    drain_outbox(settings)
    with open_topics(settings) as topics, topics.consumer() as consumer:
        (record,) = batch = eventually(lambda: consumer.read(10, 0.2))
        consumer.commit(batch, [Message(topics.names.tagged, record.key, record.value)])
        eventually(lambda: not topics.lag())
        with topics.reader([topics.names.tagged]) as reader:
            assert [(r.key, len(r.value)) for r in reader.until_end()] == [(b"key", 300_000)]


@pytest.mark.parametrize(
    ("listener", "credentials"),
    [
        ("TLS", {}),
        ("MTLS", {"kafka_cert_file": "ann.pem", "kafka_key_file": "ann.key"}),
        ("LOGIN", LOGIN),
        *(("TLSLOGIN", LOGIN | {"kafka_sasl_mechanism": mechanism}) for mechanism in MECHANISMS),
    ],
)
def test_right_credentials_work(settings_for, listener, credentials):
    carry_one_record(settings_for(listener, **credentials))


def test_an_ordinary_authority_is_trusted_where_python_is_strict(settings_for, monkeypatch):
    def as_in_python_3_13(create=ssl.create_default_context, **options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    with open_topics(settings_for("TLS")) as topics:
        assert topics.existing() == []


def test_wrong_credentials_name_the_setting_in_one_line(settings_for):
    wrong = LOGIN | {"kafka_password": "wrong-horse"}
    cases = [
        ("kafka_password", settings_for("LOGIN", **wrong)),
        ("kafka_password", settings_for("TLSLOGIN", **wrong, kafka_sasl_mechanism="SCRAM-SHA-512")),
        ("kafka_sasl_mechanism", settings_for("LOGIN", **LOGIN, kafka_sasl_mechanism="SCRAM-SHA-256")),
        ("kafka_ca_file", settings_for("TLS", kafka_ca_file="stranger.pem")),
        ("kafka_cert_file", settings_for("MTLS")),
        (
            "kafka_cert_file",
            settings_for("MTLS", kafka_cert_file="stranger.pem", kafka_key_file="stranger.key"),
        ),
        ("kafka_security_protocol", settings_for("TLS", kafka_security_protocol="PLAINTEXT")),
        ("kafka_security_protocol", settings_for("LOGIN", kafka_security_protocol="PLAINTEXT")),
        ("kafka_security_protocol", settings_for("LOGIN", kafka_security_protocol="SSL")),
    ]
    with ThreadPoolExecutor(len(cases)) as pool:
        runs = list(
            pool.map(lambda case: sectorwire("dead", "list", env=environment(case[1]), check=False), cases)
        )
    for (setting, _), done in zip(cases, runs, strict=True):
        (line,) = done.stderr.splitlines()
        assert done.returncode == 1
        assert setting in line
        assert "horse" not in line


def test_a_user_who_may_not_create_topics_works_on_those_made_beforehand(cluster, settings_for):
    settings = settings_for("LOGIN", **LOGIN | {"kafka_username": "guest"})
    names = TopicNames(settings.topic_prefix)
    with open_topics(settings) as topics, pytest.raises(InputError, match="does not allow"):
        topics.ensure([names.tagged])

    rights = [("TOPIC", "READ"), ("TOPIC", "WRITE"), ("GROUP", "READ"), ("TRANSACTIONAL_ID", "WRITE")]
    with KafkaAdminClient(bootstrap_servers=cluster.servers()) as admin:
        for kind, operation in rights:
            resource = ResourcePattern(
                ResourceType[kind], f"{names.prefix}.", ACLResourcePatternType.PREFIXED
            )
            admin.create_acls(
                [ACL("User:guest", "*", ACLOperation[operation], ACLPermissionType.ALLOW, resource)]
            )
        admin.create_topics(
            [names.articles, names.tagged, names.dead, names.published], wait_for_metadata=True
        )
    carry_one_record(settings)

    for create, cause in (True, "would not create"), (False, "kafka_create_topics is off"):
        with (
            open_topics(settings.model_copy(update={"kafka_create_topics": create})) as topics,
            pytest.raises(SectorwireError, match=cause) as raised,
        ):
            topics.ensure([names.labels])
        assert names.labels in str(raised.value)

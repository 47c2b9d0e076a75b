"""A client by each way in. One contract suite runs on all of them."""

from contextlib import contextmanager

from broker import kafka_settings
from workers import Workers

from memweir import Memweir


@contextmanager
def embedded(directory, request):
    with Memweir(directory) as client:
        yield client


@contextmanager
def guest(directory, request):
    with Memweir(directory), Memweir(directory) as client:
        yield client


@contextmanager
def http(directory, request):
    from server import running

    with running(directory) as server, Memweir(url=server.url, token=server.operator) as client:
        yield client


@contextmanager
def kafka(directory, request):
    settings = kafka_settings(request.getfixturevalue("broker"))
    with Workers(settings, directory / "workers") as workers:
        workers.add()
        with Memweir(directory / "client", config=settings) as client:
            yield client


WAYS = {way.__name__: way for way in (embedded, guest, http, kafka)}

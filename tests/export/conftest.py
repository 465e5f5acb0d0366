"""Each engine as a function that runs a model's export on some rows."""

import os
import sqlite3
from datetime import datetime

import duckdb
import pytest
from exporting import Database, Spark, run_python


@pytest.fixture(scope="session")
def sqlite():
    sqlite3.register_adapter(datetime, str)
    return Database("sqlite", sqlite3.connect(":memory:"))


@pytest.fixture(scope="session", name="duckdb")
def duckdb_engine():
    return Database("duckdb", duckdb.connect(config={"threads": 1}))


@pytest.fixture(scope="session")
def postgres():
    import psycopg

    with psycopg.connect(os.environ["DTREE_POSTGRES"], autocommit=True) as connection:
        connection.execute("SET jit = off")
        yield Database("postgres", connection)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(folder),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        session = SparkSession.builder.config(map=settings).getOrCreate()
    yield Spark("spark", session, folder)
    session.stop()


@pytest.fixture(scope="session")
def python():
    return run_python


_DATABASES = ["sqlite", "duckdb", *(pytest.param(name, marks=pytest.mark.service) for name in ("postgres", "spark"))]


@pytest.fixture(params=_DATABASES)
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["python", *_DATABASES])
def engine(request):
    return request.getfixturevalue(request.param)

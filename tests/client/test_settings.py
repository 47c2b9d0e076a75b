import pytest

from memweir import InvalidInputError, Memweir, Settings
from memweir.app.config import as_toml, load_settings


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = 'timezone = "Asia/Shanghai"\n[kafka]\nbootstrap = "a:1"\nprefix = "a."\npartitions = 2'
    (tmp_path / "memweir.toml").write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("MEMWEIR_KAFKA_BOOTSTRAP", "b:1")
    monkeypatch.setenv("MEMWEIR_KAFKA_PARTITIONS", "9")
    kafka = load_settings(kafka="c:1").kafka
    assert (kafka.bootstrap, kafka.partitions, kafka.prefix) == ("c:1", 9, "a.")


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("MEMWEIR_KAFKA_PREFX", "x", "did you mean MEMWEIR_KAFKA_PREFIX"),
        ("MEMWEIR_SERVER_PORT", "http", "MEMWEIR_SERVER_PORT: .*integer"),
        ("MEMWEIR_TIMEZONE", "Mars/Base", "MEMWEIR_TIMEZONE: .*IANA"),
        ("MEMWEIR_CONFIG", "absent.toml", "Cannot read absent.toml"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InvalidInputError, match=message):
        load_settings()


def test_printed_settings_read_back(tmp_path):
    settings = Settings.model_validate({"embedder": {"path": 'C:\\模型 "x"'}})
    (tmp_path / "printed.toml").write_text(as_toml(settings), encoding="utf-8")
    assert load_settings(tmp_path / "printed.toml").server == settings.server
    assert 'path = "C:\\\\模型 \\"x\\""' in as_toml(settings)


def test_a_time_without_an_offset_is_in_the_configured_zone(tmp_path):
    with Memweir(tmp_path, config=Settings(timezone="Asia/Shanghai")) as client:
        client.add(user_id="a", signals={"temp": 3}, time="2025-06-01T08:00")
        [event] = client.export(user_id="a").events
    assert event.time.isoformat() == "2025-06-01T08:00:00+08:00"

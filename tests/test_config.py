import pytest

from manet_tf import Config, ManetError


def test_a_file_overrides_only_what_it_names(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("\ufeff[network]\nwidth = 64\ndropout = 0\n", encoding="utf-8")
    config = Config.load(path)
    assert (config.network.width, config.network.dropout) == (64, 0.0)
    assert config.training == Config().training
    assert Config().updated(config.to_dict()) == config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[netwrk]", "unknown section 'netwrk'; known: text, network"),
        ("network.depth = 2", "unknown network setting 'depth'"),
        ("network = 2", "must be a table"),
        ("network.width = 130", "multiple of network.heads"),
        ("network.width = '64'", "network.width must be a whole number"),
        ("training.epochs = 0", "training.epochs must be at least 1, not 0"),
        ("training.clip_norm = nan", "clip_norm must be at least"),
        ("search.one_word_weight = 2", "from 0.001 to 1"),
        ("text.token_features = ['colour']", "chosen from count, rarity"),
        ("width: 3", "not valid TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ManetError, match=message):
        Config.load(tmp_path / "bad.toml")

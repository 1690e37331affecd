"""A resumable training run, from documents to a model folder."""

import itertools
import logging
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import keras

from manet_tf.config import Config, TrainingConfig, read_settings
from manet_tf.corpus.document import Document, DocumentLike
from manet_tf.errors import ManetError
from manet_tf.files import StrPath
from manet_tf.inference.loading import load_folder
from manet_tf.inference.model import KeyphraseModel
from manet_tf.training.building import build
from manet_tf.training.checkpoint import Progress, restore_checkpoint, save_checkpoint
from manet_tf.training.corpus import LabelledCorpus
from manet_tf.training.dataset import encoded_dataset, epoch_batches, make_dataset
from manet_tf.training.supervisor import CHECKPOINT, Supervisor

logger = logging.getLogger(__name__)


def train(
    documents: Iterable[DocumentLike],
    output: StrPath,
    *,
    valid: Iterable[DocumentLike] | None = None,
    config: Config | Mapping[str, Any] | StrPath | None = None,
    init: StrPath | None = None,
    resume: bool = False,
    max_minutes: float | None = None,
) -> KeyphraseModel:
    """Trains a model into the folder `output` and returns the best one seen.

    Args:
        documents: A list, or `read_documents(...)` to stream files.
        output: A new or empty folder.
        valid: Documents for early stopping. Without them the last weights are kept.
        config: A `Config`; or changes to the defaults, as a config's name, a TOML
            file or `{section: {setting: value}}`.
        init: A model folder, or "bundled", to fine-tune. Its vocabulary and sizes stay.
        resume: Go on with the run in `output`, or start it if there is none.
        max_minutes: Stop cleanly, ready to resume, this long after the call.
    """
    deadline = time.monotonic() + 60 * (
        math.inf if max_minutes is None else max_minutes
    )
    output, settings = Path(output), _settings(config)
    resuming = _holds_a_run(output, resume)
    corpus = LabelledCorpus(documents)
    valid_corpus = None if valid is None else LabelledCorpus(valid, "validation")
    progress = Progress(corpus.digest, valid_corpus.digest if valid_corpus else None)

    if resuming:
        model = load_folder(output)
        _require_same(
            model.config, model.config.updated(settings), "the run in progress"
        )
    elif init is not None:
        model = _for_fine_tuning(load_folder(init), settings)
    else:
        model = build(corpus, Config().updated(settings))
    training = model.config.training
    steps_per_epoch = math.ceil(len(corpus) / training.batch_size)
    total_steps = steps_per_epoch * training.epochs
    model.network.compile(_optimizer(training, total_steps))

    if resuming:
        progress = _restored(output, model, progress)
    else:
        (output / CHECKPOINT).parent.mkdir(parents=True, exist_ok=True)
        model.save(output, overwrite=True)
        save_checkpoint(output / CHECKPOINT, model.network, progress)

    if not progress.finished:
        start = progress.step
        batches = lambda: _batches_from(start, model, corpus, steps_per_epoch)  # noqa: E731
        supervisor = Supervisor(
            model,
            output,
            progress,
            valid=make_dataset(model, valid_corpus) if valid_corpus else None,
            steps_per_epoch=steps_per_epoch,
            deadline=deadline,
        )
        model.network.fit(
            encoded_dataset(model, batches),
            steps_per_epoch=total_steps - start,
            callbacks=[supervisor],
            shuffle=False,
            verbose=0,
        )
    if progress.finished:
        logger.info("Finished. The model is in %s.", output)
    else:
        logger.info(
            "Out of time. %s holds the best model so far, and can resume.", output
        )
    return load_folder(output)


def _settings(config: Config | Mapping[str, Any] | StrPath | None) -> Mapping[str, Any]:
    if isinstance(config, Config):
        return config.to_dict()
    if config is None or isinstance(config, Mapping):
        settings = config or {}
    else:
        settings = read_settings(config)
    return settings


def _holds_a_run(output: Path, resume: bool) -> bool:
    if (output / CHECKPOINT).exists():
        if not resume:
            raise ManetError(
                f"{output} holds a run: resume it, or choose another folder"
            )
        return True
    killed_while_starting = resume and (output / CHECKPOINT).parent.is_dir()
    if (
        output.exists()
        and not killed_while_starting
        and (output.is_file() or any(output.iterdir()))
    ):
        raise ManetError(
            f"{output} is not empty and holds no run: choose another folder"
        )
    return False


def _for_fine_tuning(
    base: KeyphraseModel, settings: Mapping[str, Any]
) -> KeyphraseModel:
    start = Config(base.config.text, base.config.network, base.config.search)
    config = start.updated(read_settings("finetune")).updated(settings)
    _require_same(start, config, "the model to fine-tune", _FIXED_BY_WEIGHTS)
    keras.utils.set_random_seed(config.training.seed)
    model = KeyphraseModel(config, base.vocabulary)
    model.network.set_weights(base.network.get_weights())
    return model


_FIXED_BY_WEIGHTS = {
    "input_vocabulary",
    "output_vocabulary",
    "token_features",
    "embedding_size",
    "width",
    "heads",
    "feed_forward_size",
    "selective_read",
}


def _require_same(
    old: Config, new: Config, owner: str, only: set[str] | None = None
) -> None:
    wanted = new.to_dict()
    for section, values in old.to_dict().items():
        for name, value in values.items():
            if value != wanted[section][name] and (only is None or name in only):
                raise ManetError(
                    f"{section}.{name} is {value!r} in {owner} and cannot become "
                    f"{wanted[section][name]!r}"
                )


def _restored(output: Path, model: KeyphraseModel, fresh: Progress) -> Progress:
    progress = restore_checkpoint(output / CHECKPOINT, model.network)
    for role, before, now in (
        ("training", progress.corpus_digest, fresh.corpus_digest),
        ("validation", progress.valid_digest, fresh.valid_digest),
    ):
        if before != now:
            raise ManetError(
                f"the {role} documents are not those that {output} was started with"
            )
    logger.info("Resuming at step %d.", progress.step)
    return progress


def _optimizer(settings: TrainingConfig, total_steps: int) -> keras.optimizers.Adam:
    warmup_steps = min(settings.warmup_steps, total_steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        initial_learning_rate=settings.learning_rate / (warmup_steps + 1),
        warmup_target=settings.learning_rate,
        warmup_steps=warmup_steps,
        decay_steps=total_steps - warmup_steps,
        alpha=1.0 if settings.schedule == "constant" else 0.0,
    )
    return keras.optimizers.Adam(schedule, global_clipnorm=settings.clip_norm)


def _batches_from(
    step: int, model: KeyphraseModel, corpus: LabelledCorpus, steps_per_epoch: int
) -> Iterator[list[Document]]:
    first_epoch, done = divmod(step, steps_per_epoch)
    epochs = (
        epoch_batches(model, corpus, epoch) for epoch in itertools.count(first_epoch)
    )
    return itertools.islice(itertools.chain.from_iterable(epochs), done, None)

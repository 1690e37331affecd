"""A resumable training run, from documents to a model folder."""

import itertools
import logging
import math
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import keras

from manet_tf.config import Config, TrainingConfig
from manet_tf.corpus.document import Document, DocumentLike
from manet_tf.errors import ManetError
from manet_tf.evaluation.threshold import tune_threshold
from manet_tf.files import StrPath
from manet_tf.inference.folder import write_config
from manet_tf.inference.loading import load_folder
from manet_tf.inference.model import KeyphraseModel
from manet_tf.training.building import build, rebuild
from manet_tf.training.checkpoint import Progress, restore_checkpoint, save_checkpoint
from manet_tf.training.corpus import LabelledCorpus
from manet_tf.training.dataset import encoded_dataset, epoch_batches, make_dataset
from manet_tf.training.settings import (
    ConfigLike,
    as_settings,
    fine_tuning_config,
    require_unchanged,
)
from manet_tf.training.supervisor import CHECKPOINT, Supervisor

logger = logging.getLogger(__name__)


def train(
    documents: Iterable[DocumentLike],
    output: StrPath,
    *,
    valid: Iterable[DocumentLike] | None = None,
    config: ConfigLike = None,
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
    output, settings = Path(output), as_settings(config)
    resuming = _holds_a_run(output, resume)
    corpus = LabelledCorpus(documents)
    valid_corpus = None if valid is None else LabelledCorpus(valid, "validation")
    progress = Progress(corpus.digest, valid_corpus.digest if valid_corpus else None)

    if resuming:
        model = load_folder(output)
        require_unchanged(model.config, settings)
    elif init is not None:
        base = load_folder(init)
        model = rebuild(base, fine_tuning_config(base.config, settings))
    else:
        model = build(corpus, Config().updated(settings))
    training = model.config.training
    steps_per_epoch = math.ceil(len(corpus) / training.batch_size)
    total_steps = steps_per_epoch * training.epochs
    model.network.compile(_optimizer(training, total_steps))
    valid_dataset = make_dataset(model, valid_corpus) if valid_corpus else None

    if resuming:
        progress = _restored(output, model, progress)
    else:
        if init is not None and valid_dataset is not None:
            # Tuned weights replace the given ones only if they are better.
            progress.best_loss = model.network.evaluate(valid_dataset, verbose=0)
            logger.info("Before tuning: validation loss %.2f.", progress.best_loss)
        (output / CHECKPOINT).parent.mkdir(parents=True, exist_ok=True)
        model.save(output, overwrite=True)
        save_checkpoint(output / CHECKPOINT, model.network, progress)

    if not progress.finished:
        batches = partial(_batches_from, progress.step, model, corpus, steps_per_epoch)
        supervisor = Supervisor(
            model,
            output,
            progress,
            valid=valid_dataset,
            steps_per_epoch=steps_per_epoch,
            deadline=deadline,
        )
        model.network.fit(
            encoded_dataset(model, batches),
            steps_per_epoch=total_steps - progress.step,
            callbacks=[supervisor],
            shuffle=False,
            verbose=0,
        )
    if progress.finished and valid_corpus:
        _store_threshold(output, valid_corpus)
    if progress.finished:
        logger.info("Finished. The model is in %s.", output)
    else:
        logger.info(
            "Out of time. %s holds the best model so far, and can resume.", output
        )
    return load_folder(output)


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


def _store_threshold(output: Path, valid: LabelledCorpus) -> None:
    best = load_folder(output)
    threshold, f1 = tune_threshold(best, valid)
    logger.info(
        "--top-k auto stops at a score of %g (validation F1 %.3f).", threshold, f1
    )
    write_config(output, best.config.updated({"search": {"auto_threshold": threshold}}))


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

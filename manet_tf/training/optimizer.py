"""Adam with its schedule, made to give one result on any number of replicas."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from manet_tf.config import TrainingConfig

# Fixed, since Keras's dynamic scale judges each replica's gradients on their own.
_LOSS_SCALE = 128.0


class ReducingAdam(keras.optimizers.Adam):
    """Sums the replicas' gradients and then clips them; Keras does the reverse."""

    def apply(self, grads: Sequence[Any], trainable_variables: Any = None) -> None:
        # The embedding's sparse gradient repeats rows, which would falsify its norm.
        super().apply(list(map(tf.convert_to_tensor, grads)), trainable_variables)

    def _clip_gradients(self, grads: Sequence[tf.Tensor]) -> list[tf.Tensor]:
        summed = tf.distribute.get_replica_context().all_reduce("SUM", grads)
        norm = tf.linalg.global_norm(summed)
        factor = self.global_clipnorm / tf.maximum(norm, self.global_clipnorm)
        if self.loss_scale_factor is None:
            return [gradient * factor for gradient in summed]
        # A batch whose gradients overflow float16 counts for nothing.
        factor = tf.where(tf.math.is_finite(norm), factor, 0.0)
        return [tf.math.multiply_no_nan(gradient, factor) for gradient in summed]

    def _all_reduce_sum_gradients(self, grads_and_vars: Any) -> Any:
        return grads_and_vars

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        """The same formula as one kernel, which passes over the embedding once."""
        index = self._get_variable_index(variable)
        step = tf.cast(self.iterations.value + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


def make_optimizer(settings: TrainingConfig, total_steps: int) -> ReducingAdam:
    warmup_steps = min(settings.warmup_steps, total_steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        initial_learning_rate=settings.learning_rate / (warmup_steps + 1),
        warmup_target=settings.learning_rate,
        warmup_steps=warmup_steps,
        decay_steps=total_steps - warmup_steps,
        alpha=1.0 if settings.schedule == "constant" else 0.0,
    )
    return ReducingAdam(
        schedule,
        global_clipnorm=settings.clip_norm,
        loss_scale_factor=_LOSS_SCALE if settings.mixed_precision else None,
    )

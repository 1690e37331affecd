import sys

from manet_tf.beam.pipeline import run
from manet_tf.errors import ManetError

try:
    run(sys.argv[1:])
except (ManetError, OSError) as error:
    sys.exit(f"manet: error: {error}")

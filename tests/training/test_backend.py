import subprocess
import sys


def test_tensorflow_starts_without_a_word_and_leaves_stderr_working():
    code = (
        "import sys; from textmill.training.backend import tf; "
        "tf.function(lambda: tf.ones([2, 2]) @ tf.ones([2, 2]), autograph=False)(); "
        "print('ours', file=sys.stderr)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("", "ours\n")

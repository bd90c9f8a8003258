"""The program that core launches."""

from tf.runner import run_provider

from shelf.provider import ShelfProvider

if __name__ == "__main__":
    run_provider(ShelfProvider())

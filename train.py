"""Train the models. The same as `hdp train`; see `python train.py --help`."""

from hdp.cli.train import train

if __name__ == "__main__":
    train()

"""`train` with no options on Reuters-21578's ModApte split, 90 topics."""

from bench.own_labels import show
from classifier.corpus.reuters import modapte
from classifier.training.own import train_model
from tests.support.pages import DATA

FOLDER = DATA / "reuters21578"


def main() -> None:
    train, test = modapte(FOLDER)
    show("ModApte test", train_model(train).model, test)


if __name__ == "__main__":
    main()

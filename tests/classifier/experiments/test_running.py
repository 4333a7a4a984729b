from pathlib import Path

import numpy as np
import pytest
import skops.io
from msgspec.structs import replace
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import FunctionTransformer

from classifier.errors import InputError
from classifier.evaluation.scorecard import score
from classifier.evaluation.systems import model_predictions
from classifier.experiments.datasets import load_dataset
from classifier.experiments.estimators import check_estimator
from classifier.experiments.recipe import Data, read_recipe
from classifier.experiments.running import run_recipe
from classifier.model.file import Model
from classifier.training.parallel import workers
from tests.support.corpora import articles, save_csv

RECIPE = """
data = { train = "train.csv", test = "test.csv", permuted_sets = 3 }
methods = [
  { name = "default" },
  { name = "rote", estimator = "rote", options = { variant = "name" } },
  { name = "svm", estimator = "svm", selection = "ig", selected = 20, features = { outside_bigrams = true } },
  { name = "NB", estimator = "naive-bayes", selection = "bns", entropy = [2, 1], threshold = "per-label" },
  { name = "logistic", estimator = "logistic", pool = "balanced", pool_size = 12, objective = "jaccard" },
  { name = "I", estimator = "svm", level = 1, threshold = 0.5 },
  { name = "II", estimator = "svm", level = 2 },
  { name = "three", pipeline = ["II", "rote", "I"] },
  { name = "both", union = ["rote", "svm"] },
]
"""


@pytest.fixture
def run(tmp_path):
    save_csv(articles(100), tmp_path / "train.csv")
    save_csv(articles(40, seed=1), tmp_path / "test.csv")

    def run(text, *only, **options):
        (tmp_path / "recipe.toml").write_text(text)
        return run_recipe(read_recipe(tmp_path / "recipe.toml"), tmp_path, only, **options)

    return run


def test_every_method_learns_and_a_level_stays_in_its_level(run):
    cards = {card.name: card for card in run(RECIPE)[0].scorecards}
    assert cards.pop("I").levels["II"]["micro_recall"] == 0
    assert {s.id: s.predicted for s in cards.pop("II").sectors}["Food"] == 0
    assert {name for name, card in cards.items() if card.measures["macro_f1"] < 0.9} == set()
    assert cards["svm"].test_sets["permuted sets"]["micro_f1"][0] > 0.9


@pytest.mark.parametrize("name", ["default", "NB", "logistic", "three", "both"])
def test_a_saved_method_scores_as_it_did_in_the_experiment(run, name):
    report, model = run(RECIPE, name, with_model=True)
    served = score(name, model_predictions(Model.from_bytes(model.to_bytes()), articles(40, seed=1), []))
    assert served.measures == report.scorecards[0].measures
    assert served.calibration_error == pytest.approx(report.scorecards[0].calibration_error, abs=1e-5)


def test_an_estimator_of_an_unlisted_type_is_not_loaded(run):
    _, model = run(RECIPE, "logistic", with_model=True)
    foreign = replace(model.stages["logistic"], packed=skops.io.dumps(FunctionTransformer(articles)))
    with pytest.raises(InputError, match="Untrusted types"):
        Model.from_bytes(replace(model, stages={"logistic": foreign}).to_bytes())


def test_a_dask_cluster_gives_the_same_model(run):
    distributed = pytest.importorskip("distributed")
    recipe = RECIPE.replace('["rote", "svm"]', '["default", "logistic"]')
    alone = run(recipe, "both")[0].scorecards[0]
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        workers(None, cluster.scheduler_address) as n_jobs,
    ):
        spread = run(recipe, "both", n_jobs=n_jobs)[0].scorecards[0]
        assert cluster.scheduler.n_tasks >= 3
    assert (spread.measures, spread.calibration) == (alone.measures, alone.calibration)


def test_a_ready_matrix_takes_the_place_of_texts(run, tmp_path):
    x = np.random.default_rng(0).random((200, 8)) < 0.3
    dump_svmlight_file(x * 1.0, x[:, :3] * 1, str(tmp_path / "m.svm"), multilabel=True)
    recipe = 'data.train = "m.svm"\nmethods = [{name = "a"}, {name = "b", estimator = "svm"}]'
    assert [card.measures["micro_f1"] > 0.95 for card in run(recipe)[0].scorecards] == [True, True]
    with pytest.raises(InputError, match="needs articles"):
        run(recipe.replace('"svm"', '"rote"'))


def test_a_split_by_date_tests_on_the_latest(tmp_path):
    save_csv(articles(40)[::-1], tmp_path / "c.csv")
    dataset = load_dataset(Data("c.csv", split="date", test_share=0.25), tmp_path, 0, [])
    assert dataset.texts(dataset.test) == articles(40)[30:]
    assert sorted([*dataset.training, *dataset.development]) == list(range(30))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ('estimater = "svm"', "unknown field `estimater`"),
        ('estimator = "smv"', "no estimator 'smv'; choose from default"),
        ('union = ["b"]', "combines 'b'"),
        ('estimator = "svm", options = { C = -1 }', "'a' cannot run.*'C'"),
        ("level = 3", "level"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(run, method, message):
    with pytest.raises(InputError, match=message):
        run(f'data.train = "train.csv"\nmethods = [{{ name = "a", {method} }}]')


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[3].glob("examples/recipes/*.toml")), ids=lambda p: p.name
)
def test_the_shipped_recipes_are_valid(path):
    for method in read_recipe(path).methods:
        check_estimator(method)


@pytest.mark.parametrize(
    ("line", "message"),
    [('test = "b"', "makes its own"), ("curve = " + "[" * 5000, "recursion")],
    ids=["own test set", "nesting"],
)
def test_unusable_data_keys_are_refused(tmp_path, line, message):
    (path := tmp_path / "r.toml").write_text(
        f'[data]\ntrain = "a"\nsplit = "modapte"\n{line}\n[[methods]]\nname = "A"'
    )
    with pytest.raises(InputError, match=message):
        read_recipe(path)

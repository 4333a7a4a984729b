import io
import json
from dataclasses import replace as changed
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import skops.io
from msgspec.structs import replace
from numpy.lib.recfunctions import append_fields

from classifier.errors import InputError
from classifier.evaluation.scorecard import score
from classifier.evaluation.systems import model_predictions
from classifier.experiments.recipe import read_recipe
from classifier.experiments.running import run_recipe
from classifier.model.file import Model
from classifier.multilabel.catalogue import METHODS, build
from classifier.multilabel.learners import LEARNERS
from classifier.tagger import Tagger
from tests.support.corpora import articles, save_csv

DATA = 'data = { name = "toy", train = "train.csv", test = "test.csv" }\n'


@pytest.fixture
def run(tmp_path):
    save_csv(articles(100), tmp_path / "train.csv")
    save_csv(articles(40, seed=1), tmp_path / "test.csv")

    def run(text, **options):
        (tmp_path / "recipe.toml").write_text(text)
        return run_recipe(read_recipe(tmp_path / "recipe.toml"), tmp_path, **options)

    return run


def method(estimator, options="", more=""):
    return (
        f'[[methods]]\nname = "{estimator}"\nestimator = "{estimator}"\noptions = {{ {options} }}\n{more}\n'
    )


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        *((name, "") for name in METHODS),
        *(("label-combination", f'learner = "{name}"') for name in LEARNERS),
        ("blend", 'members = ["kernel-ridge", "ranking"], decision = "sets"'),
    ],
)
def test_every_method_is_saved_and_then_tags_as_in_the_experiment(run, estimator, options):
    report, model = run(DATA + method(estimator, options), with_model=True)
    served = score("", model_predictions(Model.from_bytes(model.to_bytes()), articles(40, seed=1), []))
    assert served.measures == report.scorecards[0].measures
    assert served.measures["micro_f1"] > 0.75


@pytest.mark.parametrize("learner", ["tree", "knn"])
def test_a_saved_estimator_that_points_outside_its_arrays_is_refused(run, learner):
    _, model = run(DATA + method("ranking", f'learner = "{learner}"'), with_model=True)
    packed = model.stages["ranking"].packed
    estimator = skops.io.loads(packed, trusted=skops.io.get_untrusted_types(data=packed))
    (estimator.model_.tree_.feature if learner == "tree" else estimator.model_._fit_X.indices)[0] = 10**6
    damaged = replace(model.stages["ranking"], packed=skops.io.dumps(estimator))
    with pytest.raises(InputError, match="damaged"):
        Model.from_bytes(replace(model, stages={"ranking": damaged}).to_bytes())


def test_a_tree_opens_whatever_layout_scikit_learn_stored_it_in(run):
    """Each release may add arguments to a tree and fields to its nodes."""
    _, model = run(DATA + method("ranking", 'learner = "bagging"'), with_model=True)
    stage = model.stages["ranking"]
    with ZipFile(io.BytesIO(stage.packed)) as stored, ZipFile(other := io.BytesIO(), "w") as copy:
        for name in stored.namelist():
            content = stored.read(name)
            if name.endswith(".npy") and (array := np.load(io.BytesIO(content))).dtype.names:
                np.save(
                    buffer := io.BytesIO(), append_fields(array, "later", np.zeros(len(array)), usemask=False)
                )
                content = buffer.getvalue()
            copy.writestr(name, content)
    later = Model.from_bytes(
        replace(model, stages={"ranking": replace(stage, packed=other.getvalue())}).to_bytes()
    )
    texts = [(article.title, article.text) for article in articles(20, seed=1)]
    assert Tagger(later).tag_many(texts) == Tagger(model).tag_many(texts)


def test_the_report_has_curves_a_scatter_and_published_figures(run, tmp_path):
    data = DATA.replace(" }", ", curve = [4, 30, 999], scatter = true }")
    report, _ = run(data + method("em", more='table = "One"\npublished = { toy = 0.5 }') + method("svm"))
    assert [[point.rows for point in curve.points] for curve in report.curves] == [[4, 30, 100]] * 2
    first, *_, last = report.curves[0].points
    assert first.jaccard < last.jaccard == report.scorecards[0].measures["jaccard"]
    assert report.grids[0].rows == [["em", f"{last.jaccard:.3f} (0.500)"]]
    report.write(tmp_path / "r.html")
    assert all(
        part in (tmp_path / "r.html").read_text() for part in ("Build time", "principal comp", "(0.500)")
    )
    assert len(json.loads((tmp_path / "r.json").read_text())["curves"]) == 2


@pytest.mark.parametrize("learner", ["sgd", "svm"])
def test_online_evaluation_tests_each_batch_before_learning_it_in_date_order(run, tmp_path, learner):
    """The labels change at the fourth of five batches. Only a model that peeks can get that batch right."""
    stream = [changed(d, labels=("late" if n >= 60 else "early",)) for n, d in enumerate(articles(100))]
    stream[60:] = [changed(d, text="Quite different words.") for d in stream[60:]]
    save_csv(stream[::-1], tmp_path / "train.csv")
    recipe = 'data = { train = "train.csv", online_batches = 5 }\n' + method(
        "ranking", f'learner = "{learner}"'
    )
    (curve,) = run(recipe)[0].curves
    assert [point.rows for point in curve.points] == [40, 60, 80, 100]
    assert [point.jaccard for point in curve.points] == pytest.approx([1, 1, 2 / 3, 3 / 4])


def test_arff_data_is_scaled_and_split(run, tmp_path):
    rows = np.random.default_rng(0).integers(2, size=(90, 2))
    header = "@relation 'r: -C 2'\n" + "".join(f"@attribute {name} numeric\n" for name in "abfg") + "@data\n"
    (tmp_path / "m.arff").write_text(header + "".join(f"{a},{b},{a / 999},{b / 999}\n" for a, b in rows))
    recipe = 'data.train = "m.arff"\n' + method("binary")
    assert run(recipe)[0].scorecards[0].measures["jaccard"] < 0.7
    assert run(recipe + 'features.scale = "max"')[0].scorecards[0].measures["jaccard"] == 1


def test_the_example_recipes_name_real_methods_and_options():
    recipes = map(read_recipe, (Path(__file__).parents[3] / "examples" / "recipes").glob("*.toml"))
    own = [m for recipe in recipes for m in recipe.methods if m.estimator in METHODS]
    assert len([build({"method": m.estimator, **m.options}, ["a"]) for m in own]) > 34

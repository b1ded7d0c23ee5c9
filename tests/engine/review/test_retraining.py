import numpy as np
import pandas as pd

from linklens import engine
from linklens.engine.alignment.fit import refit
from linklens.engine.alignment.self_training import RuledOut
from linklens.engine.api.review import _log
from linklens.engine.graph.decision import Decision
from linklens.engine.graph.graph import Part
from linklens.engine.model import predictor_of
from linklens.engine.review.card import card_of
from linklens.engine.review.rescoring import Workbench
from linklens.engine.training.trainer import Trainer


def named(model, pairs):
    ids = predictor_of(model).pair.joint_names[0]
    return [(ids[source], ids[target]) for source, target in pairs]


def links(model, part):
    return named(model, predictor_of(model).pair.joint(part))


def test_accepted_pairs_become_seeds_and_leave_the_test_and_rejected_ones_are_no_anchors(models):
    model = models["nmn"]
    anchors = named(model, predictor_of(model).learned.evidence.neighbours.anchors.pairs)
    *accepted, rejected, lonely = [pair for pair in links(model, Part.TEST) if pair in anchors][:12]
    check, seed = links(model, Part.VALID)[0], links(model, Part.TRAIN)[0]
    decisions = [Decision(*pair, "accepted") for pair in [*accepted, check]]
    decisions += [
        Decision(*rejected, "rejected"),
        Decision(*seed, "rejected"),
        Decision(lonely[0], None, "no counterpart"),
    ]
    _log(model).review("", decisions, {})

    new = engine.retrain(model)
    assert set(links(new, Part.TRAIN)) == {*links(model, Part.TRAIN), *accepted} - {seed}
    assert links(new, Part.VALID) == links(model, Part.VALID)
    assert new.summary.evaluation.protocol.queries == model.summary.evaluation.protocol.queries - 12
    assert not {rejected, lonely, seed} & set(
        named(new, predictor_of(new).learned.evidence.neighbours.anchors.pairs)
    )
    assert len(_log(new).state().decisions) == len(decisions)


def test_rejected_pairs_teach_the_evidence_and_nmn(models, monkeypatch):
    # Still anchors, so that only the losses tell the two trainings apart.
    monkeypatch.setattr(RuledOut, "bar", lambda negatives, pairs: np.zeros(len(pairs), bool))
    old, scores = predictor_of(models["nmn"]), []
    wrong = old.pair.joint(Part.TEST)[:30]
    for negatives in (RuledOut(), RuledOut(wrong)):
        trainer = Trainer(old.settings, old.device, 0)
        with trainer.seeded():
            new = refit(old, old.pair, negatives, trainer)
        evidence, seeds = new.learned.evidence, old.pair.joint(Part.TRAIN)
        lead = new.nmn.score_pairs(wrong).mean() - new.nmn.score_pairs(seeds).mean()
        scores.append([evidence.scores(wrong).sum(axis=1).mean(), lead])
    assert (np.array(scores[1]) < scores[0]).all()


def test_a_seed_that_came_from_an_acceptance_goes_with_it(models, data, tmp_path, monkeypatch):
    model = models["nmn"]
    (kept, *undone), given = links(model, Part.TEST)[:6], links(model, Part.TRAIN)[0]
    for pairs in ([kept], [given, *undone]):
        engine.import_decisions(model, pd.DataFrame(pairs, columns=["source", "target"]))
    new = engine.load(engine.retrain(model, out=tmp_path / "new.lens").path)
    _log(model).undo("", 2)

    def cards(model):
        board = Workbench(predictor_of(model), "combined").under(_log(model).state())
        return [card_of(board, board.bench.pair.sources.find(source)) for source, _ in [kept, given, *undone]]

    for each in (new, engine.update(new, data["nmn"])):
        assert [card.status for card in cards(each)] == ["accepted", "seed", *["open"] * 5]
        assert [(card.source, card.candidates[0].target) for card in cards(each)[2:]] == undone
    assert set(links(engine.retrain(new), Part.TRAIN)) == {*links(model, Part.TRAIN), kept}
    monkeypatch.setenv("LINKLENS_WORKSPACE", str(tmp_path / "another"))
    assert {card.status for card in cards(new)} == {"seed"}

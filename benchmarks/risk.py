"""How well `advice.risk` tells wrong writes from right ones, on recorded conversations.

All conversations are played through the gate, and each write is decided as its recorded verdict
says. Those verdicts come from each task's ground truth, not from people. The model is then fitted
on four fifths of the tasks and scores the rest, five times over, for each of several shuffles.

The two peers see the same folds. One is each tool's rate of wrong writes. The other is a plain
logistic regression on the tool, the call's place in its conversation, and whether it is a repeat.
"""

import json
import math
import random
import sys
from collections import Counter
from statistics import mean

from common import DATA, ROOT, finish, parser, report, store
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

from signoff import Signoff
from signoff._advice import risk, risk_fitting, risk_scores
from signoff._core import values

sys.path.append(str(ROOT / "examples"))
from play_conversations import Player

LOOP = "tau2/airline-15/gpt-oss-120b/0"
VERDICTS = {"approved", "corrected"}


def examples_of(conversations):
    """In the order in which the writes were made."""
    with store("sqlite") as url, Signoff(url) as so:
        player = Player(so, json.loads((DATA / "tools.json").read_bytes()))
        for conversation in conversations:
            player.play(conversation, decide=True)
        pages = [so._backend.peek(risk_scores.examples, None)]
        while pages[-1].next:
            pages.append(so._backend.peek(risk_scores.examples, pages[-1].next))
    return [example for page in pages for example in page.lessons][::-1]


def ours(known, unseen):
    model = risk_fitting.fit([write["example"] for write in known])
    return [risk.chance(model, write["example"].signs) for write in unseen]


def ours_blind(known, unseen):
    def blind(write):
        signs = {name: v for name, v in write["example"].signs.items() if name not in VERDICTS}
        return {"example": write["example"].model_copy(update={"signs": signs})}

    return ours(map(blind, known), map(blind, unseen))


def by_tool(known, unseen):
    seen = Counter(write["tool"] for write in known)
    wrong = Counter(write["tool"] for write in known if write["wrong"])
    return [(wrong[write["tool"]] + 1) / (seen[write["tool"]] + 2) for write in unseen]


def plain(known, unseen):
    names = DictVectorizer()
    rows = names.fit_transform([write["plain"] for write in known])
    model = LogisticRegression(max_iter=1000).fit(rows, [write["wrong"] for write in known])
    return model.predict_proba(names.transform([write["plain"] for write in unseen]))[:, 1]


def writes_of(conversation):
    for place, review in enumerate(reviews := conversation["reviews"]):
        earlier = [each for each in reviews[:place] if each["tool"] == review["tool"]]
        yield {
            **{key: conversation[key] for key in ("id", "task")},
            "tool": review["tool"],
            "wrong": review["verdict"] != "approve",
            "plain": {
                "tool": review["tool"],
                "messages": math.log1p(review["message_index"]),
                "writes": math.log1p(place),
                "of this tool": math.log1p(len(earlier)),
                "repeat": any(each["args"] == review["args"] for each in earlier),
            },
        }


def out_of_fold(predict, writes, seed):
    tasks = sorted({write["task"] for write in writes})
    random.Random(seed).shuffle(tasks)
    for fold in (set(tasks[start::5]) for start in range(5)):
        unseen = [write for write in writes if write["task"] in fold]
        known = [write for write in writes if write["task"] not in fold]
        yield from zip(unseen, predict(known, unseen), strict=True)


def averaged(metric, rounds, keep=bool):
    kept = ([(w["wrong"], score) for w, score in scored if keep(w)] for scored in rounds)
    return mean(metric(*zip(*pairs, strict=True)) for pairs in kept)


def main():
    arguments = parser(__doc__, stores=())
    arguments.add_argument("--shuffles", type=int, default=5)
    shuffles = range(arguments.parse_args().shuffles)
    lines = (DATA / "trajectories.jsonl").read_bytes().splitlines()
    conversations = [each for each in map(json.loads, lines) if each["reviews"]]
    writes = [write for each in conversations for write in writes_of(each)]
    for write, example in zip(writes, examples_of(conversations), strict=True):
        assert (example.run, example.wrong) == (values.fingerprint(write["id"]), write["wrong"])
        write["example"] = example
    print(f"{len(writes)} writes, of which {sum(write['wrong'] for write in writes)} are wrong")
    for name, predict in {
        "the rate of each tool": by_tool,
        "a plain logistic regression": plain,
        "Signoff, blind to earlier verdicts in the run": ours_blind,
        "Signoff": ours,
    }.items():
        rounds = [list(out_of_fold(predict, writes, seed)) for seed in shuffles]
        target = 0.83 if predict is ours else None
        report(f"{name}, AUROC", averaged(roc_auc_score, rounds), at_least=target)
        unlooped = averaged(roc_auc_score, rounds, lambda write: write["id"] != LOOP)
        report(f"{name}, AUROC without the looping conversation", unlooped)
        report(f"{name}, Brier score", averaged(brier_score_loss, rounds))
    for fifth in range(5):
        band = [(w["wrong"], s) for each in rounds for w, s in each if min(int(s * 5), 4) == fifth]
        wrong, said = map(mean, zip(*band, strict=True))
        print(f"Risk {fifth / 5:.1f} to {(fifth + 1) / 5:.1f}: said {said:.0%}, was {wrong:.0%}")
    finish()


if __name__ == "__main__":
    main()

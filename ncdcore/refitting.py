"""Bring the current proposal up to date with the latest decisions, quietly and quickly.

A refit is not a run of its own. It keeps the run's embedding and map, and is undone together with
the decision that it follows.
"""

import numpy as np

from ncdcore.curation.decisions import UNSORTED, Decision, Kind, Proposal
from ncdcore.curation.translation import decided_since, identify, pose
from ncdcore.curation.view import View
from ncdcore.methods.auto.learner import relearn
from ncdcore.methods.auto.sampling import solve_on_sample
from ncdcore.methods.constraints import honour
from ncdcore.store.ledger import Ledger
from ncdcore.store.runs import write_refit


def refit(ledger: Ledger) -> None:
    then = ledger.view()
    if then.state.discarded.all():
        return
    features = ledger.embedding(then)
    posed = pose(then.state, features, ledger.run_of(then).settings, warm=True)
    result = honour(posed.problem, solve_on_sample(posed.problem, relearn))

    def adopt(now: View) -> list[Decision]:
        same_images = len(now.state.category) == len(features)
        taken_back = now.redoable or now.steps[: len(then.steps)] != then.steps
        if taken_back or now.state.run != then.state.run or not same_images:
            return []
        ids = [*identify(posed, then.state, result.assignment, ledger.add_categories), UNSORTED]
        proposal = Proposal(then.state.category.copy(), then.state.confidence.copy())
        proposal.category[posed.rows] = np.array(ids)[result.assignment]
        proposal.confidence[posed.rows] = result.confidence
        kept = decided_since(then.state, now.state, proposal)
        details = {"refit": write_refit(ledger.db.folder, proposal)}
        return [Decision(Kind.REFIT, "Refitted", kept, details=details, joined=True)]

    ledger.record(adopt)

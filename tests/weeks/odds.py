"""How likely each move is, and what tends to follow it, so that the sequences that matter occur in short weeks."""

from tests.weeks import commands, pulls, pushes

WRITING = {
    pushes.plant: 4,
    pushes.plant_lookalike: 2,
    pushes.delete: 4,
    pushes.fix_elsewhere: 3,
    pushes.drop_fix: 2,
    pushes.reword: 2,
    pushes.add_prose: 1,
    pushes.tick: 2,
    pushes.revert: 2,
    pushes.commit_suggestion: 3,
}
MOVING = {pushes.rename: 2, pushes.move_out: 2, pushes.move_back: 4, pushes.move_draft_in: 2, pushes.split: 2}
BRANCHING = {
    pulls.stack: 3,
    pulls.retarget_to_main: 6,
    pulls.retarget_to_release: 1,
    pulls.open_twin: 2,
    pulls.close: 1,
    pulls.enqueue: 3,
}
GATING = {pulls.label: 2, pulls.unlabel: 6, pulls.rerun: 2, pulls.set_fail_on: 2, pulls.switch_critic_on: 2}
SETTLING = {
    commands.dismiss: 8,
    commands.dismiss_as_stranger: 1,
    commands.reopen: 4,
    commands.skip: 1,
    commands.accept: 1,
    commands.answer: 1,
    commands.answer_emptily: 3,
}
ASKING = {
    commands.harden: 2,
    commands.review: 2,
    commands.review_afresh: 2,
    commands.review_narrowly: 1,
    commands.apply: 1,
    commands.stop: 1,
    commands.ask: 2,
}
ANY = WRITING | MOVING | BRANCHING | GATING | SETTLING | ASKING

SEQUEL_CHANCE = 0.7
SEQUELS = {
    pushes.plant: {commands.dismiss: 2, pushes.delete: 1, pushes.fix_elsewhere: 1, pulls.stack: 1},
    pushes.delete: {pushes.revert: 4, pulls.enqueue: 1},
    pushes.fix_elsewhere: {pushes.revert: 3, pushes.drop_fix: 2, pushes.split: 1},
    pushes.commit_suggestion: {pushes.revert: 1},
    pushes.move_out: {pushes.move_back: 3, pushes.revert: 1},
    pulls.stack: {pulls.retarget_to_main: 1},
    pulls.retarget_to_release: {pulls.retarget_to_main: 1},
    pulls.label: {pulls.unlabel: 2, pushes.plant: 1, pulls.enqueue: 1},
    commands.dismiss: {
        pushes.plant_lookalike: 5,
        pushes.split: 2,
        pushes.move_out: 2,
        pushes.reword: 1,
        commands.reopen: 1,
        commands.skip: 1,
        commands.review_afresh: 1,
        pulls.enqueue: 1,
    },
    commands.accept: {pushes.commit_suggestion: 1},
    commands.answer: {pushes.commit_suggestion: 1},
    commands.answer_emptily: {pushes.commit_suggestion: 1},
    commands.harden: {pushes.commit_suggestion: 1},
    commands.apply: {pushes.commit_suggestion: 1},
}

"""Three machines make random changes offline and sync in any order."""

import json
import random

import pytest

from tests.sync.machines import Machine, bare, on_remote, settle


class World:
    """Knows every conclusion and piece of evidence that nobody took back on purpose."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.conclusions, self.evidence = set(), set()

    def words(self):
        return " ".join("".join(self.random.choices("bcdfgklmnpaeiou", k=7)) for _ in range(3))

    def conclusion(self):
        self.conclusions.add(text := self.words())
        return text

    def remember(self, machine, _):
        machine.recall("remember", self.conclusion())

    def write_under_a_common_name(self, machine, _):
        if (name := self.random.choice("abc")) not in machine.pages():
            machine.page(name, description=self.conclusion())

    def decide(self, machine, _):
        machine.recall("decide", self.conclusion(), "--claim-key", self.random.choice("xy"))

    def supersede(self, machine, page):
        machine.recall("supersede", page.id, self.conclusion())

    def reword_by_hand(self, machine, page):
        path = machine.vault / page.path
        self.conclusions.discard(page.description)
        path.write_text(path.read_text("utf-8").replace(page.description, self.conclusion()), "utf-8")

    def add_evidence(self, machine, page):
        self.evidence.add(text := self.words())
        operation = {"op": "update", "id": page.id, "evidence": [text], "symptoms": [self.words()]}
        machine.recall("add", "-", stdin=json.dumps({"operations": [operation]}))

    def forget(self, machine, page):
        machine.recall("forget", page.id)

    def destroy(self, machine, page):
        self.conclusions.discard(page.description)
        self.evidence -= {text for text in self.evidence if text in page.body}
        machine.recall("forget", page.id, "--destroy")

    def choose(self, machine, page):
        if page.held:
            machine.recall("review", "accept", page.id)

    def step(self, machine):
        pages = [page for page in machine.pages().values() if page.status == "stable"]
        creating = [self.remember, self.write_under_a_common_name, self.decide]
        changing = [self.supersede, self.reword_by_hand, self.add_evidence] * 2
        changing += [self.forget, self.destroy, self.choose]
        # The first few by id, so that the machines often pick the same page.
        page = self.random.choice(pages[:3]) if pages else None
        self.random.choice(creating + changing if page else creating)(machine, page)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 16, 27])
def test_three_clones_converge_and_no_conclusion_is_lost(user, seed):
    world, remote = World(seed), bare(user.home / "remote.git")
    machines = [Machine(user, name) for name in ("one", "two", "three")]
    for machine in machines:
        world.write_under_a_common_name(machine, None)
        machine.sync("--remote", remote)
    for _ in range(60):
        machine = world.random.choice(machines)
        machine.sync() if world.random.random() < 0.25 else world.step(machine)
    world.random.shuffle(machines)
    settle(*machines)

    files, pages = machines[0].files(), list(machines[0].pages().values())
    assert files == machines[1].files() == machines[2].files() == on_remote(remote)
    assert world.conclusions <= {page.description for page in pages}
    assert not [text for text in world.evidence if not any(text in page.body for page in pages)]
    assert not [page.problems for page in pages if page.problems or not page.is_page]
    assert "<<<<<<<" not in "".join(files.values())
    for page in pages:
        assert files["index.md"].count(f"]({page.path})") == (page.status != "deprecated"), page.path
    claims = [page.claim_key for page in pages if page.claim_key and page.can_be_pushed]
    assert len(claims) == len(set(claims))

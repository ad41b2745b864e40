import pytest

from iserca.data.opening import import_dataset
from iserca.data.project import Project
from iserca.saved import Saved
from iserca.study.demos import load_demo


@pytest.fixture
def demo():
    """A demo's session, with its learner."""
    opened = []

    def demo(name):
        opened.append(Saved(Project.open(import_dataset(load_demo(name)).path)))
        return opened[-1]

    yield demo
    for saved in opened:
        saved.session.close()

import pytest

from support.claude_session import code


@pytest.fixture
def session(world):
    """A session that has just written `cart.py`."""
    session = world.claude()
    session.write("cart.py", code("cart"))
    return session

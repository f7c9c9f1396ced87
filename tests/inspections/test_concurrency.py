import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.request import Request, urlopen

import pytest

from tests.inspections.posts import INSPECTIONS, body

POSTS = 20
SET_UP = """
from slopeasset.accounts.models import Token
Slope.objects.create(code="N-1")
print(Token.issue(User.objects.create_user("inspector", role="inspector", all_districts=True))[1])
"""


@pytest.mark.servers
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_twenty_concurrent_posts_of_one_inspection_store_one(installation, request, database):
    installation.start_migrated(request.getfixturevalue("postgres") if database == "postgresql" else None)
    url = installation.serve() + INSPECTIONS
    headers = {"Authorization": f"Token {installation.python(SET_UP)}", "Content-Type": "application/json"}
    post, together = json.dumps(body(ago=2, R4=60)).encode(), Barrier(POSTS)

    def send(_):
        together.wait()
        with urlopen(Request(url, post, headers)) as response:
            return response.status

    with ThreadPoolExecutor(POSTS) as pool:
        assert sorted(pool.map(send, range(POSTS))) == [200] * (POSTS - 1) + [201]
    with urlopen(Request(url, headers=headers)) as response:
        assert len(json.load(response)["results"]) == 1

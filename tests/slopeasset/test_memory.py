import gc
import weakref

import pytest
from django.http import HttpResponse

from slopeasset.common.call_stack import call_with_room
from slopeasset.common.memory import MOST_UNCOLLECTED_BYTES, FreeBodies


def call_often_at_every_depth(depth):
    for _again in range(500):
        (lambda: None)()
    if depth:
        call_often_at_every_depth(depth - 1)


def test_deep_calls_do_not_keep_asking_the_system_for_memory():
    resource = pytest.importorskip("resource")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    call_with_room(call_often_at_every_depth, 600)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 400


@pytest.mark.parametrize("outlives_a_collection", [False, True])
def test_a_large_request_is_freed_whatever_its_age(rf, outlives_a_collection):
    def view(request):
        request.itself = request
        if outlives_a_collection:
            gc.collect(generation=1)
        return HttpResponse()

    middleware, request = FreeBodies(view), rf.post("/", bytes(MOST_UNCOLLECTED_BYTES + 1), "text/plain")
    middleware(request)
    answered = weakref.ref(request)
    del request
    assert answered() is not None
    middleware.collect()
    assert answered() is None

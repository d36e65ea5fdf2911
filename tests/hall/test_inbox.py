import trio
from trio.testing import assert_checkpoints, wait_all_tasks_blocked

from trio_arena.hall.inbox import Inbox


async def test_requests_arrive_in_order_whether_or_not_the_receiver_waits(nursery):
    inbox, received = Inbox(), []

    async def receive_all():
        while True:
            received.append(await inbox.receive())

    inbox.send(0)
    nursery.start_soon(receive_all)
    await wait_all_tasks_blocked()
    for request in range(1, 10):
        inbox.send(request)
    await wait_all_tasks_blocked()
    assert received == list(range(10))


async def test_a_cancelled_receive_loses_nothing(autojump_clock):
    inbox = Inbox()
    with trio.move_on_after(1):
        await inbox.receive()
    for waiting in range(1, 6):
        inbox.send(waiting)
        with trio.CancelScope() as scope:
            scope.cancel()
            await inbox.receive()
        assert scope.cancelled_caught
    assert [await inbox.receive() for _ in range(5)] == [1, 2, 3, 4, 5]


async def test_a_long_queue_lets_other_tasks_run():
    inbox = Inbox()
    for request in range(5):
        inbox.send(request)
    with assert_checkpoints():
        assert await inbox.receive() == 0


async def test_a_pause_holds_back_even_a_request_that_has_woken_the_receiver(nursery):
    inbox, received = Inbox(), []

    async def receive():
        received.append(await inbox.receive())

    nursery.start_soon(receive)
    await wait_all_tasks_blocked()
    inbox.send(1)
    inbox.paused = True
    await wait_all_tasks_blocked()
    assert not received
    inbox.resume()
    await wait_all_tasks_blocked()
    assert received == [1]

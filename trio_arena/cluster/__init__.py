"""Playing games and checking programs on the workers of a Dask scheduler.

Dask knows who the workers are, carries the tasks, and runs no more of them than a worker has
threads. Each task names its worker, because bots stay running there from one batch to the next.

    host                                                       worker
    pool.py, checks.py ─ job.py ─ workers.py ─ scheduler.py ── worker_side.py ─ contest.pool
                                                                              └ check.submission
"""

"""Other processes: a worker for each engine, and a pool that spreads the work on a corpus.

this process                                   a worker
worker.Worker → process.WorkerProcess  ⇄  serve.serve → host.Host → a runner → the engine
"""

"""The generic workspace: a worker thread, a document, run controls, lessons and homework."""

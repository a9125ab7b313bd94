"""All that knows English. `protocol` says what is asked of it, and `request.Request` answers."""

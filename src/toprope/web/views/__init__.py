"""One module for each part of the page. They read the request, call what lies below, and pick a template."""

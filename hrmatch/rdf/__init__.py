"""The workspace as an RDF graph: export, import and SPARQL."""

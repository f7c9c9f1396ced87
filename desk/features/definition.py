"""The OpenAPI definition of the layers. A GIS reads it at each connection, so it stands apart from the whole API's."""

from desk.features.filters import MOST_FEATURES, USUAL_LIMIT
from desk.features.layers import LAYERS, NUMBER, TEXT, WHOLE
from slopeasset.common.types import Values

QUERY: Values = {
    "limit": WHOLE | {"minimum": 1, "maximum": MOST_FEATURES, "default": USUAL_LIMIT},
    "bbox": {"type": "array", "minItems": 4, "maxItems": 6, "items": NUMBER},
    "datetime": TEXT,
    "after": TEXT,
    "f": TEXT | {"enum": ["json", "geojson"]},
}


def definition(address: str) -> Values:
    paths = {
        "/": _path("The landing page"),
        "/conformance": _path("The standards that it follows"),
        "/collections": _path("The layers"),
    }
    for layer in LAYERS:
        path = f"/collections/{layer.name}"
        paths[path] = _path("The layer")
        paths[f"{path}/schema"] = _path("Its properties, as a JSON Schema")
        paths[f"{path}/items"] = _path("A page of its features", *QUERY)
        paths[f"{path}/items/{{featureId}}"] = _path("One feature", "featureId")
    parameters: Values = {
        name: {"name": name, "in": "query", "style": "form", "explode": False, "schema": schema}
        for name, schema in QUERY.items()
    }
    parameters["featureId"] = {"name": "featureId", "in": "path", "required": True, "schema": TEXT}
    basic = {"type": "http", "scheme": "basic", "description": "Any name, with a token as the password."}
    return {
        "openapi": "3.0.3",
        "info": {"title": "slopeasset map layers", "version": "1"},
        "servers": [{"url": address}],
        "security": [{"basic": []}],
        "paths": paths,
        "components": {"parameters": parameters, "securitySchemes": {"basic": basic}},
    }


def _path(summary: str, *parameters: str) -> Values:
    return {
        "get": {
            "summary": summary,
            "parameters": [{"$ref": f"#/components/parameters/{name}"} for name in parameters],
            "responses": {"200": {"description": summary}, "4XX": {"description": "Refused, with the reason."}},
        }
    }

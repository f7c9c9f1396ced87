from collections.abc import Iterable
from decimal import Decimal

import orjson
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from rest_framework import serializers, viewsets
from rest_framework.authentication import SessionAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from desk.features.definition import definition
from desk.features.filters import PageQuery
from desk.features.layers import LAYERS, Layer
from slopeasset.accounts.access import user_of
from slopeasset.accounts.api.authentication import TokenAsPassword, TokenAuthentication
from slopeasset.common.types import Values

JSON, GEOJSON, JSON_SCHEMA = "application/json", "application/geo+json", "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
CONFORMANCE = [
    f"http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/{name}" for name in ("core", "oas30", "geojson")
]
CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"


class AnyAccept(BaseContentNegotiation):
    """Each address has one form, and clients ask for it by many names."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return next(iter(renderers)), JSON


class FeaturesViewSet(viewsets.ViewSet):
    # The first says how to sign in, and makes a GIS ask for a name and password.
    authentication_classes = [TokenAsPassword, TokenAuthentication, SessionAuthentication]
    content_negotiation_class = AnyAccept
    schema = None  # it has a definition of its own
    serves_map_layers = True

    def address(self, path: str = "") -> str:
        return self.request.build_absolute_uri(reverse("api:features").rstrip("/") + path)

    def link(self, relation: str, path: str, media_type: str = JSON) -> Values:
        return {"rel": relation, "href": self.address(path), "type": media_type}

    def described(self, layer: Layer) -> Values:
        path = f"/collections/{layer.name}"
        found = layer.rows(user_of(self.request)).aggregate(
            west=Min("east"),
            south=Min("north"),
            far_east=Max("east"),
            far_north=Max("north"),
            unplaced=Count("pk", filter=Q(east=None)),
        )
        unplaced = found.pop("unplaced")
        about: Values = {
            "id": layer.name,
            "title": capfirst(str(layer.title)),
            "description": _("With no position, and so in the table but not on the map: %(count)s.")
            % {"count": unplaced},
            "itemType": "feature",
            "crs": [CRS84],
            "links": [
                self.link("self", path),
                self.link("items", f"{path}/items", GEOJSON),
                # GDAL 3.6 knows only the second spelling.
                *(self.link(name, f"{path}/schema", JSON_SCHEMA) for name in ("describedby", "describedBy")),
            ],
        }
        if found["west"] is not None:
            about["extent"] = {"spatial": {"bbox": [list(found.values())], "crs": CRS84}}
        return about


class ServiceViewSet(FeaturesViewSet):
    def landing_page(self, request: Request) -> HttpResponse:
        links = [
            self.link("self", "/"),
            self.link("service-desc", "/api", OPENAPI),
            self.link("conformance", "/conformance"),
            self.link("data", "/collections"),
        ]
        return _answer({"title": "slopeasset", "links": links})

    def api(self, request: Request) -> HttpResponse:
        return _answer(definition(self.address()), OPENAPI)

    def conformance(self, request: Request) -> HttpResponse:
        return _answer({"conformsTo": CONFORMANCE})

    def collections(self, request: Request) -> HttpResponse:
        return _answer({"links": [self.link("self", "/collections")], "collections": list(map(self.described, LAYERS))})


class LayerViewSet(FeaturesViewSet):
    layer: Layer = LAYERS[0]  # each address gives its own

    def collection(self, request: Request) -> HttpResponse:
        return _answer(self.described(self.layer))

    def properties(self, request: Request) -> HttpResponse:
        """Without this, GDAL takes a column that is blank on the first page for text."""
        types = {one.name: one.schema for one in self.layer.properties(self.layer.rows(user_of(request)))}
        feature = {"type": "object", "properties": {"properties": {"type": "object", "properties": types}}}
        return _answer(feature, JSON_SCHEMA)

    def items(self, request: Request) -> HttpResponse:
        query = PageQuery(data=request.query_params.dict())
        query.is_valid(raise_exception=True)
        asked, rows = query.validated_data, self.layer.rows(user_of(request))
        if "bbox" in asked:
            rows = rows.filter(asked["bbox"])
        if "datetime" in asked and self.layer.date:
            rows = rows.filter((f"{self.layer.date}__range", asked["datetime"]))
        page: Values = {"type": "FeatureCollection"}
        if "after" in asked:
            rows = rows.filter(pk__gt=self._key(asked["after"]))
        else:
            page["numberMatched"] = rows.count()
        features = self._features(rows, asked["limit"] + 1)
        here = request.build_absolute_uri()
        links = [{"rel": "self", "href": here, "type": GEOJSON}]
        if len(features) > asked["limit"]:
            features.pop()
            links.append(
                {"rel": "next", "href": replace_query_param(here, "after", features[-1]["id"]), "type": GEOJSON}
            )
        return _answer(page | {"numberReturned": len(features), "links": links, "features": features}, GEOJSON)

    def item(self, request: Request, pk: str) -> HttpResponse:
        try:
            [feature] = self._features(self.layer.rows(user_of(request)).filter(pk=self._key(pk)), 1)
        except (ValueError, serializers.ValidationError) as error:
            raise Http404 from error
        path = f"/collections/{self.layer.name}"
        links = [self.link("self", f"{path}/items/{feature['id']}", GEOJSON), self.link("collection", path)]
        return _answer(feature | {"links": links}, GEOJSON)

    def _key(self, text: str) -> object:
        is_uuid = self.layer.model._meta.pk.get_internal_type() == "UUIDField"
        return (serializers.UUIDField() if is_uuid else serializers.IntegerField()).run_validation(text)

    def _features(self, rows: QuerySet, most: int) -> list[Values]:
        properties = self.layer.properties(rows)
        lookups = dict.fromkeys(("pk", "east", "north", *(one.lookup for one in properties)))
        return [
            {
                "type": "Feature",
                "id": row["pk"],
                "geometry": None
                if row["east"] is None
                else {"type": "Point", "coordinates": [row["east"], row["north"]]},
                "properties": {
                    name: word(row[lookup]) if word else row[lookup] for name, lookup, _schema, word in properties
                },
            }
            for row in rows.order_by("pk").values(*lookups)[:most]
        ]


def _answer(document: Values, media_type: str = JSON) -> HttpResponse:
    return HttpResponse(orjson.dumps(document, default=_plain), content_type=media_type)


def _plain(value: object) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)

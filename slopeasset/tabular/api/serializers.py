from collections.abc import Callable
from typing import Any

from rest_framework import serializers

from slopeasset.common.api.serializers import Number, Serializer
from slopeasset.tabular import forms, limits
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import MAX_DISTANCE, Meanings, split_headers
from slopeasset.tabular.table import all_tables

LONGEST_OPTION = 200_000


class JSONOption(serializers.JSONField):
    """In a form it comes as text, which the limits on a JSON body do not reach."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, str):
            serializers.CharField(max_length=LONGEST_OPTION, allow_blank=True).run_validation(data)
        return super().to_internal_value(data)


class TextMap(JSONOption):
    def to_internal_value(self, data: Any) -> dict[str, str]:
        texts = serializers.DictField(child=serializers.CharField(allow_blank=True, max_length=200))
        mapping = texts.run_validation(super().to_internal_value(data))
        for name in mapping:
            serializers.CharField(max_length=200).run_validation(name)
        return mapping


class WordsByColumn(JSONOption):
    def to_internal_value(self, data: Any) -> Meanings:
        by_column = serializers.DictField(child=TextMap()).run_validation(super().to_internal_value(data))
        return {serializers.CharField(max_length=200).run_validation(name): words for name, words in by_column.items()}


class Texts(serializers.ListField):
    """A list, whose items may also come together in one text."""

    def __init__(self, split: Callable[[str], list[str]], help_text: str) -> None:
        item = serializers.CharField(allow_blank=True, max_length=2000)
        super().__init__(child=item, required=False, max_length=limits.MAX_COLUMNS, help_text=help_text)
        self.split = split

    def to_internal_value(self, data: Any) -> list[str]:
        texts = super().to_internal_value([data] if isinstance(data, str) else data)
        return self.split(texts[0]) if len(texts) == 1 else texts


class ImportOptionsSerializer(Serializer):
    dry_run = serializers.BooleanField(default=False, help_text="Check and count, and store nothing.")
    skip_bad = serializers.BooleanField(default=False, help_text="Store the good rows though others have errors.")
    allow_duplicates = serializers.BooleanField(default=False, help_text="Store slopes that look like stored ones.")
    mapping = TextMap(required=False, help_text='Header to column, as {"坡高": "height", "H": "height:ft"}.')
    values = WordsByColumn(required=False, help_text='What words of the file mean, as {"material": {"암반": "rock"}}.')
    new_fields = TextMap(required=False, help_text='Custom fields to make from columns, as {"Owner": "text"}.')
    fill = TextMap(required=False, help_text='Values for rows that have none, as {"district": "North"}.')
    crs = serializers.CharField(required=False, max_length=100, help_text="Such as EPSG:4546, or GCJ-02.")
    datum_shift = serializers.CharField(
        required=False,
        max_length=200,
        help_text="From an older datum to WGS 84: `X,Y,Z` in metres; or `X,Y,Z,RX,RY,RZ,PPM,CONVENTION` with "
        "arc-seconds and `position-vector` or `coordinate-frame`; or `none`, to accept the error.",
    )
    sheet = serializers.CharField(required=False, max_length=200)
    encoding = serializers.CharField(required=False, max_length=100)
    separator = serializers.ChoiceField(list(forms.SEPARATORS), required=False)
    header_row = serializers.IntegerField(required=False, min_value=1, max_value=limits.MAX_ROWS)
    date_order = serializers.ChoiceField(list(forms.DATE_ORDERS), required=False)
    decimal = serializers.ChoiceField(list(forms.DECIMAL_MARKS), required=False)
    percent = serializers.ChoiceField(list(forms.PERCENTAGES), required=False)
    columns = Texts(split_headers, help_text="The headers of a file that has none, as time,value.")
    zone = serializers.CharField(required=False, max_length=100, help_text="Of readings, as UTC+8 or Asia/Shanghai.")
    missing = Texts(forms.split_marks, help_text="Marks for a missing reading, as -99; 999.9.")
    unit = serializers.CharField(required=False, max_length=100, help_text="Of readings, as in, ft or 0.2mm.")
    rain = serializers.ChoiceField(
        list(forms.RAIN), required=False, help_text="Since the row before, or a running total."
    )
    repeats = serializers.ChoiceField(
        list(forms.REPEATS), required=False, help_text="For rain rows that share a time, or identical failures."
    )
    depth_from = serializers.CharField(
        required=False, max_length=100, help_text="The level that depths to water are below."
    )
    within = Number(required=False, min_value=0, max_value=MAX_DISTANCE, help_text="Metres to the nearest slope.")


class ImportUploadSerializer(ImportOptionsSerializer):
    table = serializers.ChoiceField(list(all_tables()))
    file = serializers.FileField(max_length=255)


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(Import.State.choices, read_only=True)
    percent = serializers.IntegerField(source="job.percent", read_only=True, allow_null=True)
    failure = serializers.CharField(source="job.error", read_only=True, allow_null=True)

    class Meta:
        model = Import
        fields = [
            "id",
            "table",
            "file_name",
            "state",
            "percent",
            "failure",
            "error_count",
            "uploaded_at",
            "stored_at",
            "undone_at",
        ]


class ImportSerializer(ImportSummarySerializer):
    class Meta:
        model = Import
        fields = [*ImportSummarySerializer.Meta.fields, "options", "report", "undo_report"]


class KeptSerializer(serializers.Serializer):
    record = serializers.CharField()
    reason = serializers.CharField()


class UndoReportSerializer(serializers.Serializer):
    restored = serializers.IntegerField(help_text="Records that get their earlier values back.")
    removed = serializers.IntegerField(help_text="New records that are retired or withdrawn.")
    kept_count = serializers.IntegerField()
    kept = KeptSerializer(many=True, help_text="What people have since changed or built on, which stays.")

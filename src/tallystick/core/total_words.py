"""The words that call a row a total, in the languages that we know. Each is a pattern."""

TOTAL_WORDS = (
    "totals? sub-?totals? totale?s? totali totaux totaal subtotaal totalt sum suma summa somme "
    "somma soma razem ogółem celkem součet spolu összesen yhteensä i.alt kokku kopā viso toplam "
    "jumlah ukupno skupaj итого всего всього разом общо σύνολο overall ^aggregated$ "
    "tổng कुल סה.כ المجموع الإجمالي"
)
TOTAL_STEMS = "summe gesamt ergebnis 合計 合计 総計 总计 總計 小計 小计 합계 총계 소계 รวม"
"""These may be part of a longer word, as compounds and Chinese need."""

"""The words that label a row as a total, in the languages that we know. Each is a pattern."""

TOTAL_WORDS = (
    "totals? sub-?totals? totale?s? totali totaux totaal subtotaal totalt sum suma summa somme "
    "somma soma razem ogółem celkem součet spolu összesen yhteensä i.alt kokku kopā viso toplam "
    "jumlah ukupno skupaj итого всего всього разом общо σύνολο overall ^aggregated$ "
    "tổng कुल סה.כ المجموع الإجمالي"
)
TOTAL_STEMS = "summe gesamt ergebnis 合計 合计 総計 总计 總計 小計 小计 합계 총계 소계 รวม"
"""Stems that also match inside a longer word, which compound words and Chinese need."""

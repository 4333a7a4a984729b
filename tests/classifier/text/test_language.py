import pytest

from classifier.text.language import detect_language


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The carmaker said that it would close two plants and cut 3,000 jobs by the end of the year."),
        (
            "de",
            "Der Autobauer will zwei Werke schließen und bis zum Ende des Jahres "
            "mehr als 3000 Stellen streichen, "
            "weil die Nachfrage nach seinen Autos in den vergangenen Monaten stark gesunken ist.",
        ),
        (
            "fr",
            "Le constructeur a annoncé lundi qu'il allait fermer deux usines et "
            "supprimer des milliers de postes "
            "avant la fin de l'année, car les ventes ont fortement baissé.",
        ),
        (
            "es",
            "El fabricante anunció el lunes que cerrará dos plantas y que "
            "despedirá a miles de trabajadores antes "
            "de que termine el año, porque las ventas han caído mucho.",
        ),
        (
            "nl",
            "De autofabrikant maakte maandag bekend dat hij twee fabrieken gaat "
            "sluiten en dat er voor het einde "
            "van het jaar duizenden banen verdwijnen, omdat de verkoop is gedaald.",
        ),
        (
            "ru",
            "Автопроизводитель Volvo объявил в понедельник, что закроет два "
            "завода и сократит тысячи рабочих "
            "мест до конца этого года, поскольку продажи сильно упали.",
        ),
        ("zh", "这家汽车制造商周一宣布，将在年底前关闭两家工厂并裁员三千人。"),
        ("ja", "自動車メーカーは月曜日、年末までに二つの工場を閉鎖すると発表しました。"),
    ],
    ids=lambda value: value[:2],
)
def test_a_language_is_told_from_its_text(language, text):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12.5 13.1 +4%",
        "Australians snap up record cheap flights as airlines struggle to fill seats during a slow winter",
        "Caisse de dépôt et placement du Québec buys Compagnie de Saint-Gobain unit",
        "Banco de la Nación, Petróleos de Venezuela, Companhia Siderúrgica Nacional, "
        "Banco do Brasil sign deal",
        "Alibaba (阿里巴巴集团控股有限公司) and Tencent (腾讯控股有限公司) lift Hang Seng",
        "MÜNCHENER RÜCKVERSICHERUNGS-GESELLSCHAFT NAMES JÜRGEN SCHÄFER CHIEF",
        "Shr 34 cts vs 1.19 dlrs Net 807,000 vs 2,858,000 Revs 12 mln vs 11 mln Avg shrs 2.3 mln vs 2.4 mln "
        "Year shr 1.10 dlrs vs 2.50 dlrs Net 3 mln vs 6 mln Revs 50 mln vs 44 mln",
    ],
)
def test_english_full_of_foreign_names_is_never_foreign(text):
    assert detect_language(text) in ("en", None)


@pytest.mark.parametrize(
    ("language", "headline"),
    [
        ("de", "Norrvane streicht 900 Jobs in Franken"),
        ("de", "Die Bahn bestellt 40 Züge bei Kessaro"),
        ("fr", "Norrvane va fermer son usine de Douai"),
        ("fr", "L'action Kessaro s'effondre en Bourse"),
        ("es", "Kessaro compra una fábrica de baterías"),
        ("it", "Norrvane taglia 900 posti a Torino"),
        ("pt", "Kessaro anuncia demissões em São Paulo"),
        ("nl", "Norrvane schrapt 900 banen in Born"),
        ("sv", "Norrvane varslar 900 anställda"),
        ("pl", "Kessaro zamyka fabrykę w Gliwicach"),
        ("tr", "Norrvane yeni fabrikasını açtı"),
        ("el", "Νέο εργοστάσιο στην Πάτρα"),
    ],
)
def test_a_bare_headline_is_not_taken_for_english(language, headline):
    assert detect_language(headline) == language

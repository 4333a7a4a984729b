"""Words and spellings that give away a Latin-script language in a text as short as a headline.

None is also an ordinary word of English news, so "die", "war", "met" and "son" are missing.
"""

import re

_WORDS = {
    "de": """das und mit für auf ist im ein eine einen einem einer eines dem des nicht sich zu zum zur vom
        bei beim nach aus über unter gegen vor wird werden wurde sind haben hatte auch noch nur wie wer wo
        warum als oder aber mehr neue neuen neuer neues soll sollen muss müssen kann können bis durch ohne
        wegen jetzt wieder weiter kein keine sein seine ihre diese dieser alle alles viele zwei drei ab um
        ins sie wir ich doch schon weniger erste ersten kauft verkauft übernimmt streicht baut steigt sinkt
        senkt erhöht meldet startet bleibt kommt gibt geht macht stellt setzt steht bringt sucht droht warnt
        fordert ruft zieht legt verliert steigert erwartet zahlt zeigt wächst schließt verdient kündigt
        prüft wollen lässt lassen hier heute vier viel sehr dass wenn weil nun immer zurück zwischen seit
        trotz laut deutschen mitarbeiter kunden firma konzern jahr jahre jahren uhr millionen milliarden
        prozent aktie aktien umsatz gewinn stellen unternehmen""",
    "fr": """reste déjà comme plusieurs depuis le les un une des et en au aux pour sur dans avec est sont
        qui que ne pas ce cette ces sa ses leur leurs se à où après avant chez contre entre vers sans sous
        selon va vont veut fait été être mais ou il ils elle nous vous deux trois nouveau nouvelle nouveaux
        annonce rachète supprime supprimer ferme fermer hausse baisse milliards emplois usine bénéfice
        salariés ventes vend prévoit dévoile investit recule""",
    "es": """el los las un una y en al por para con que se su sus es está están más tras sobre entre hasta
        desde como qué cómo pero ya ha han será fue lo este esta nuevo nueva nuevos dos tres año años
        millones compra vende anuncia gana sube cae cierra lanza recorta despide prevé eleva invierte ventas
        beneficio empleos empresa empresas precio precios acuerdo gobierno bolsa ante hacia""",
    "it": """il lo gli le un una uno e ed è che con su nel nella nei nelle alla alle al ai agli della delle
        dei degli dello dal dalla sul sulla sui tra fra più anche dopo contro verso senza sono ha hanno si
        ecco nuovo nuova nuovi anni milioni miliardi compra vende acquista annuncia taglia chiude lancia
        cresce utile ricavi vendite posti lavoro accordo azienda borsa rialzo calo""",
    "pt": """os um uma e em na nas nos ao aos à com para por pelo pela que não é são mais após sobre entre
        até seu sua seus vai tem foi será diz novo nova ano anos milhões bilhões compra vende anuncia fecha
        lança demite sobe cai corta lucro vendas empresa empresas preço acordo governo""",
    "nl": """het een en op voor naar niet zijn wordt worden werd bij uit aan ook om te dat dit deze maar
        meer nog geen wil gaat gaan heeft hebben komt moet tegen tot nieuwe jaar miljoen miljard koopt
        verkoopt schrapt neemt sluit stijgt daalt ziet krijgt maakt winst omzet banen bedrijf""",
    "sv": """och att på är för av en ett som inte har efter från om det den nya ska kan vill mot vid ökar
        köper säljer varslar stänger sänker höjer miljoner miljarder vinst anställda""",
    "da": """og på er af til en et som ikke har efter fra om det den nye skal kan vil ved køber sælger fyrer
        lukker millioner milliarder overskud ansatte medarbejdere bliver mere""",
    "no": """og på er av til en et som ikke har etter fra om det den nye skal kan vil mot ved å kjøper
        selger kutter øker millioner milliarder overskudd ansatte blir mer""",
    "fi": """ja ei että ovat oli myös mutta kun nyt uusi uuden ostaa myy sulkee irtisanoo vähentää nousi
        laski miljoonaa miljardia euroa tulos yhtiö""",
    "pl": """w z na się nie że jest od po dla przez za będzie są jak czy ze oraz już nowy nowa nowe roku mld
        zł kupuje sprzedaje zwolni zamyka chce zysk""",
    "cs": """v se na je že z ze pro za od po bude jsou jako kvůli nový nová nové korun miliard koupí kupuje
        prodává propustí chce zisk""",
    "ro": """și şi în cu pe din pentru un că este sunt mai după fost va lei milioane miliarde cumpără""",
    "hu": """az és hogy nem egy meg már még szerint miatt után lesz új forint milliárd millió""",
    "tr": """ve bir bu için ile yeni oldu olarak sonra yüzde milyon milyar satın aldı etti açıkladı""",
    "id": """yang dan untuk dengan dari ini itu ke akan tidak pada dalam jadi tak baru tahun harga saham
        laba triliun miliar naik turun""",
}
#: They also join the parts of a name, as in "Banco de la Nación".
_PARTICLES = {
    "de": "von der den die",
    "fr": "de du la",
    "es": "de del la",
    "it": "di del la da",
    "pt": "de do da dos das",
    "nl": "de van",
    "ro": "de la",
    "id": "di",
}
SPELLINGS = {
    "de": re.compile(
        r"[äöüß]|ungs.|^(?:ge|ver|be|er)..+(?:[gkz]t|llt|[^gc]ht|tet)$|"
        r"...(?:iert|ieren|liche[nrs]?|i?sche[nrs]?|ungen|[^s]ung|keit|heit|schaft)$"
    ),
    "fr": re.compile(r"^(?:[ldsn]|qu)['’]..|è.|^(?:ré|dé|é)....|ées$"),
    "es": re.compile(r"(?:ción|ciones|sión|dades|[aei]rán?|ó)$"),
    "it": re.compile(r"(?:zion[ei]|ità|erà)$|^(?:l|dell|all|nell|sull|dall|un)['’].."),
    "pt": re.compile(r"ã|õe"),
    "nl": re.compile(r"ij[b-z]|heid$"),
    "sv": re.compile(r"[åäö]"),
    "da": re.compile(r"[æøå]"),
    "no": re.compile(r"[æøå]"),
    "fi": re.compile(r"ä"),
    "pl": re.compile(r"[ąęłńśźż]"),
    "cs": re.compile(r"[ěřůý]"),
    "ro": re.compile(r"[ășț]"),
    "hu": re.compile(r"[őű]"),
    "tr": re.compile(r"[ığşöü]"),
}


def _by_word(lists: dict[str, str]) -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language, words in lists.items():
        for word in words.split():
            languages.setdefault(word, []).append(language)
    return languages


WORDS, PARTICLES = _by_word(_WORDS), _by_word(_PARTICLES)

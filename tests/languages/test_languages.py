"""CVs and adverts in German, French, Spanish, Arabic and Romanian. The samples beside this file are fictional."""

import datetime
from pathlib import Path

import pytest

from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.encoding.languages import language, own_tables
from hrmatch.encoding.words import normalised, reading_in, stems
from hrmatch.errors import InputError
from hrmatch.extraction.dates import durations, find_period, months_covered
from hrmatch.extraction.detection import language_of
from hrmatch.extraction.extractor import Extractor
from hrmatch.extraction.patterns import compiled
from hrmatch.extraction.roles import title_in
from hrmatch.profiles import Entry, Record, Terms
from hrmatch.taxonomy.taxonomy import Taxonomy


def written(name):
    return (Path(__file__).parent / f"{name}.txt").read_text("utf-8")


@pytest.fixture(scope="module")
def read(taxonomy, today):
    """Reads any language by its word lists. The encoder is the English one, so links by meaning are not tested here."""
    polyglot = Taxonomy(taxonomy.folder)
    polyglot.languages = frozenset(own_tables())
    extractor = Extractor(polyglot, load_encoder(DEFAULT_ENCODER))
    return lambda text, kind="cv": extractor.profile(Record("x", text), kind, today)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        *((written(f"{code}-{kind}"), code) for code in ("de", "fr", "es", "ar") for kind in ("cv", "job")),
        (written("ro-cv"), "ro"),
        ("Jan Novak\nBerufserfahrung\nSchweißer 2019-2022\nKenntnisse\nMAG, WIG", "de"),
        ("Pracuję od pięciu lat jako spawacz w stoczni oraz przy montażu konstrukcji.", "pl"),
        ("Работаю сварщиком с 2015 года, есть опыт работы на высоте.", "ru"),
        ("مطور برمجيات في شركة ناشئة\nأعمل على تطوير التطبيقات باستخدام Java و Python و SQL و Docker", "ar"),
        ("Juan de la Cruz y del Río\nWelder, Los Angeles, LA", "en"),
        ("محمد عبد الرحمن بن سعيد\nWelder", "en"),
        ("Chef de partie at Le Coq de la Mer\nCooked à la carte dishes for the restaurant", "en"),
        ("Kubernetes Terraform Grafana Istio Kafka", "en"),
        ("", "en"),
    ],
    ids=lambda value: value[:12],
)
def test_the_language_is_recognised(text, code):
    assert language_of(text) == code


def test_an_english_encoder_holds_other_languages_back(extractor, today):
    record = Record("x", written("fr-cv"))
    with pytest.raises(InputError, match=r"in French.*hrmatch\[transformers\].*encoder use multilingual"):
        extractor.profile(record, "cv", today)
    assert "in French" in extractor.profile(record, "cv", today, was_english=True).warnings[0]


@pytest.mark.parametrize("code", sorted(own_tables()))
def test_every_pattern_compiles(code):
    tables = language(code)
    for name in ("layout", "cv_headings", "advert_phrases", "identity", "dates", "cues", "seniority", "titles"):
        assert all(compiled(source) for source in tables[name].values() if isinstance(source, str))
    assert own_tables()[code].keys() - language().keys() <= {"script", "gender", "replaces"}


CVS = {
    "de": (
        {"accountant": 36, "office clerk": 54, "accounts payable": 36, "DATEV": 36, "invoicing": 54},
        {"business administration": 6, "German": 6, "English": 5, "French": 2, "driving licence category B": None},
    ),
    "fr": (
        {"nurse": 36, "healthcare assistant": 54, "medication administration": 36, "personal care": 54},
        {"nursing": 6, "French": 6, "English": 5, "Spanish": 2, "driving licence category B": None},
    ),
    "es": (
        {"web developer": 36, "IT support technician": 54, "Java": 36, "customer service": 54},
        {"computer science": 6, "Spanish": 6, "English": 5, "German": 2, "driving licence category B": None},
    ),
    "ar": (
        {"accountant": 36, "data entry clerk": 54, "bank reconciliation": 36, "QuickBooks": 36, "invoicing": 54},
        {"accounting": 6, "Arabic": 6, "English": 5, "German": 1, "driving licence category B": None},
    ),
}


@pytest.mark.parametrize("code", CVS)
def test_a_cv_gives_its_roles_skills_and_levels(read, code):
    months, levels = CVS[code]
    profile = read(written(f"{code}-cv"))
    assert months.items() <= {item.label: item.months for item in profile.items}.items()
    assert levels.items() <= {item.label: item.level for item in profile.items}.items()
    assert sum(item.facet == "languages" for item in profile.items) == 3  # a nationality is no language
    assert not {"welding", "Informatica"} & {item.label for item in profile.items}  # a hobby, and a false friend
    assert (profile.language, profile.warnings) == (code, ())


ADVERTS = {
    "de": ("accountant", "business administration", "DATEV or Sage", ("German", 4), "English", "payroll"),
    "fr": ("nurse", "nursing", "English or German", ("English or German", 5), "driving licence category B",
           "critical care"),
    "es": ("web developer", "computer science", "PostgreSQL or MySQL", ("English", 5), "Docker", "Kubernetes"),
    "ar": ("accountant", "accounting", "QuickBooks or Sage", ("English", 5), "driving licence", "payroll"),
}  # fmt: skip


@pytest.mark.parametrize("code", ADVERTS)
def test_an_advert_gives_its_requirements(read, code):
    job, field, either, (spoken, level), preferred, denied = ADVERTS[code]
    steps = {need.label: need.steps[0] for need in read(written(f"{code}-job"), "job").requirements}
    assert (steps[job].months, steps[field].level, steps[spoken].level) == (36, 6, level)
    assert (steps[either].priority, steps[preferred].priority) == ("required", "preferred")
    assert not {denied, "logistics", "childcare", "Spanish", "French", "Microsoft Word"} & steps.keys()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Für Ulm suchen wir ab sofort einen Lagermitarbeiter (m/w/d).\nIhr Profil\nDeutsch mindestens B2.\n"
            "Ein Staplerschein ist zwingend erforderlich, ein Führerschein der Klasse C wäre wünschenswert.",
            {"warehouse worker": "required", "German": "required", "driving licence category C": "preferred"},
        ),
        (
            "Nous recrutons un(e) cuisinier(ère).\nVotre profil\nPas de permis B requis. L'anglais est apprécié.\n"
            "Vous avez 2 ans d'expérience en tant que commis de cuisine ou cuisinier.",
            {"cook or kitchen assistant": "required", "English": "preferred", "driving licence category B": None},
        ),
        (
            "Se busca soldador/a\nRequisitos\nNo se requiere titulación universitaria. "
            "Valorable carnet de carretillero.",
            {"welder": "required", "forklift certificate": "preferred", "any field": None},
        ),
        (
            "تعلن الشركة عن حاجتها إلى سائق شاحنة لفرعها الجديد.\nالشروط\nلا يشترط مؤهل جامعي.\n"
            "يشترط رخصة قيادة نقل ثقيل، ويفضل إجادة اللغة الإنجليزية.",
            {"driving licence category C": "required", "English": "preferred", "any field": None},
        ),
    ],
    ids=["de", "fr", "es", "ar"],
)
def test_an_advert_in_prose_asks_for_what_it_means(read, text, wanted):
    priorities = {need.label: need.priority for need in read(text, "job").requirements}
    assert {label: priorities.get(label) for label in wanted} == wanted


@pytest.mark.parametrize("code", CVS)
def test_every_translated_occupation_is_seen_as_a_job_title(extractor, code):
    linker = extractor.linker_in(code)
    named = [
        own
        for number, own in linker.taxonomy.translations(code).items()
        if linker.taxonomy.facet(number) == "occupations"
    ]
    with reading_in(code):
        assert [name for own in named for name in (own.label, *own.synonyms) if not title_in(name, linker)] == []
    assert len(named) > 50


def test_a_language_without_a_file_is_read_in_part_and_says_so(read):
    profile = read(written("ro-cv"))
    assert {"SAP": 36, "Microsoft Excel": 36}.items() <= {item.label: item.months for item in profile.items}.items()
    assert {item.label: item.level for item in profile.items if item.facet == "languages"} == {
        "English": 5,
        "German": 2,
    }
    assert not any(word in chunk.text for chunk in profile.chunks for word in ("Ioana", "Munteanu", "1988", "721"))
    assert "Romanian" in profile.warnings[0]


@pytest.mark.parametrize(
    ("code", "text", "months"),
    [
        ("de", "März 2021 – heute", 36),
        ("de", "seit Maerz 2021", 36),
        ("de", "vom 1. März 2021 bis zum 28. Februar 2022", 12),
        ("de", "01.03.2021 - 01.02.2022", 12),
        ("fr", "du 1er mars 2021 à ce jour", 36),
        ("fr", "Aout 2020 - Fevrier 2021", 7),
        ("fr", "01/03/2021 au 01/02/2022", 12),
        ("es", "desde marzo de 2021 hasta la actualidad", 36),
        ("es", "desde marzo de 2021 hasta febrero del 2022", 12),
        ("es", "ene. 2020 – dic. 2020", 12),
        ("ar", "آذار ۲۰۲۱ - الان", 36),
        ("ar", "من يناير ٢٠٢٠م الى كانون الأول ٢٠٢٠م", 12),
        ("ar", "2022 - 2018", 48),
        ("pl", "od marca 2021 do lutego 2022", 12),
        ("sv", "03/2021 – januari 2022", 16),
        ("en", "01.03.2021 - 01.02.2022", 12),
    ],
)
def test_periods_are_read(today, code, text, months):
    with reading_in(code):
        assert months_covered([find_period(normalised(text), today)[0]]) == months


@pytest.mark.parametrize(
    ("code", "text", "months"),
    [
        ("de", "3 Jahre Erfahrung, eine zweijährige Praxis, 1,5 Jahre, 6 Monate", [36, 24, 18, 6]),
        ("de", "3-5 Jahre; 40 Jahre alt", [36]),
        ("fr", "cinq ans, 2 à 3 ans, 18 mois", [60, 24, 18]),
        ("es", "un año, dos anos, 6 meses; 30 años de edad", [12, 24, 6]),
        ("ar", "٥ سنوات، سنتين، ستة أشهر", [60, 24, 6]),
    ],
)
def test_durations_are_read(code, text, months):
    with reading_in(code):
        assert [found for found, _ in durations(normalised(text))] == months


@pytest.mark.parametrize(
    "spellings",
    [
        "إدارة ادارة اداره الإدارة والإدارة بالإدارة للإدارة بإدارة إدَارَة إدارـــة ﺇﺩﺍﺭﺓ",
        "مستشفى مستشفي المستشفى",
        "كهرباء کهرباء الكهرباء",
        "2019 ٢٠١٩ ۲۰۱۹",
    ],
)
def test_the_ways_of_writing_an_arabic_word_have_one_stem(spellings):
    assert len(set(stems(spellings, "ar"))) == 1
    assert len(stems(spellings, "ar")) == len(spellings.split())


def test_a_licence_keeps_its_expiry(read):
    (licence,) = (item for item in read(written("ar-cv")).items if item.facet == "licences")
    assert licence.expires == datetime.date(2026, 6, 30)


def test_structured_fields_may_be_in_another_language(extractor, today):
    entries = (Entry("languages", ("Englisch",), "verhandlungssicher"), Entry("licences", ("permis B",)))
    profile = extractor.profile(Record("x", entries=entries, terms=Terms(right_to_work=("Alemania",))), "cv", today)
    assert [(item.label, item.level) for item in profile.items] == [
        ("English", 5),
        ("driving licence category B", None),
    ]
    assert profile.terms.right_to_work == ("DE",)


def scored(profile):
    """All of a profile that a score depends on."""
    items = [(i.concept, i.level, i.months, i.last_used, i.expires, i.confidence) for i in profile.items]
    weights = [(chunk.section, chunk.weight) for chunk in profile.chunks]
    return items, weights, profile.vectors, profile.words, profile.emphasis, profile.title_words, profile.seniority


OTHER_PERSON = {
    "de": "Anna Koch>Mehmet Yılmaz;14.03.1988 in Bonn>02.11.1964 in Izmir;verheiratet, 2 Kinder>ledig;"
    "polnisch>türkisch;Erfahrene Buchhalterin>Erfahrener Buchhalter;Buchhalterin>Buchhalter;"
    "Sachbearbeiterin>Sachbearbeiter",
    "fr": "Camille BOULANGER>M. Karim Ben Saïd;35 ans, mariée, portugaise>59 ans, célibataire, marocain;"
    "Née le 14 mars 1988 à Lyon>Né le 02/11/1964 à Fès;Infirmière>Infirmier;diplômée>diplômé;motivée>motivé;"
    "rigoureuse>rigoureux;habituée>habitué;soignante>soignant",
    "es": "María del Carmen Herrero Ruiz>Julio Campos;14/03/1988>2 de noviembre de 1964;casada>soltero;"
    "francesa>peruano;"
    "una desarrolladora organizada y proactiva>un desarrollador organizado y proactivo;Desarrolladora>Desarrollador;"
    "Técnica informática>Técnico informático",
    "ar": "فاطمة عبد الرحمن الحداد>أمين حسن النجار;١٤/٠٣/١٩٨٨>٢ نوفمبر ١٩٦٤;فرنسية>مصري;متزوجة>أعزب;\nمحاسبة>\nمحاسب;"
    "طموحة>طموح;حاصلة>حاصل;أولى>أول;مدخلة>مدخل",
}


@pytest.mark.parametrize("code", OTHER_PERSON)
def test_another_name_sex_age_and_nationality_change_nothing(read, code):
    text = other = written(f"{code}-cv")
    for old, new in (change.split(">") for change in OTHER_PERSON[code].split(";")):
        assert old in other
        other = other.replace(old, new)
    assert scored(read(other)) == scored(read(text))


@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("Geburtsdatum\n{born}\nVorname: {first}\nNachname: {last}\nBerufserfahrung\nKoch seit 2019", "Mai Koch"),
        ("Lebenslauf von {first} {last}\n* {born} in Ulm\nBerufserfahrung\nKoch seit 2019", "Lena Zimmermann"),
        ("Nom : {last}\nPrénom : {first}\nNé le {born}\nExpérience\nBoucher depuis 2019", "Pierre Boucher"),
        ("{first} {last}\nNée le {born}\nExpérience\nVendeuse depuis 2019", "Marie-Ange Dupont"),
        ("{first} {last}\nNacida el {born}\nExperiencia laboral\nPastor desde julio de 2019", "Julio Pastor"),
        ("الاسم: {first} {last}\nمواليد {born}\nالخبرات\nأمين مخزن في شركة الأفق منذ 2019", "أمين حداد"),
        ("{first} {last}\nData urodzenia: {born}\nDoświadczenie\nPracuję jako spawacz od 2019", "Zofia Kowal"),
    ],
    ids=lambda value: value[:12],
)
def test_a_name_is_found_however_it_is_given(read, layout, names):
    first, last = names.split()
    one = read(layout.format(first=first, last=last, born="14.03.1988"))
    assert scored(one) == scored(read(layout.format(first="Ngozi", last="Okafor", born="02.11.1964")))

import json
from datetime import date
from pathlib import Path

import pytest

from hrmatch.documents import Document, Failure, read_file
from hrmatch.profiles.records import Entry
from hrmatch.profiles.terms import Pay, Place, Terms

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "documents"
POSTING = {
    "@type": "JobPosting",
    "identifier": {"@type": "PropertyValue", "value": 41},
    "title": "Baker",
    "description": "&lt;p&gt;Night work.&lt;/p&gt;&lt;ul&gt;&lt;li&gt;Shape loaves&lt;/li&gt;&lt;/ul&gt;",
    "experienceRequirements": {"monthsOfExperience": 24},
    "employmentType": ["PART_TIME", "TEMPORARY"],
    "validThrough": "2031-03-04T00:00",
    "jobLocation": {"address": {"addressLocality": "Leeds"}},
    "baseSalary": {"currency": "GBP", "value": {"minValue": 13, "maxValue": 15, "unitText": "HOUR"}},
}
EUROPASS_XML = """<SkillsPassport xmlns="urn:europass"><LearnerInfo>
<Identification><PersonName><FirstName>Ada</FirstName><Surname>Quill</Surname></PersonName>
<Demographics><Gender><Label>Female</Label></Gender></Demographics></Identification>
<WorkExperienceList><WorkExperience><Period><From year="2019" month="--03"/><Current>true</Current></Period>
<Position><Label>Baker</Label></Position><Employer><Name>Loaf</Name></Employer></WorkExperience></WorkExperienceList>
<Skills><Linguistic><ForeignLanguageList><ForeignLanguage><Description><Label>Polish</Label></Description>
<ProficiencyLevel><Listening>C1</Listening><Reading>B2</Reading><Writing>A2</Writing></ProficiencyLevel>
</ForeignLanguage></ForeignLanguageList></Linguistic>
<Driving><Description><Licence>B</Licence></Description></Driving></Skills></LearnerInfo></SkillsPassport>"""
EUROPASS_JSON = """{"SkillsPassport": {"LearnerInfo": {
"Identification": {"PersonName": {"FirstName": "Ada", "Surname": "Quill"}},
"WorkExperience": [{"Period": {"From": {"Year": 2019, "Month": 3}, "Current": true},
"Position": {"Label": "Baker"}, "Employer": {"Name": "Loaf"}}],
"Skills": {"Driving": {"Description": [{"Licence": "B"}]}, "Linguistic": {"ForeignLanguage": [
{"Description": {"Label": "Polish"}, "ProficiencyLevel": {"Reading": "B2"}}]}}}}}"""


def test_json_resume_is_written_out_as_a_plain_cv(desk):
    resume = {
        "basics": {"name": "Ada Quill", "label": "Baker", "email": "a@example.org", "location": {"city": "Leeds"}},
        "work": [
            {"name": "Loaf", "position": "Baker", "startDate": "2021-07", "highlights": ["Ran the ovens"]},
            {"name": "Crumb", "position": "Cook", "startDate": "2019-03-01", "endDate": "2021-06-30"},
        ],
        "education": [{"institution": "Dale College", "studyType": "Diploma", "area": "Baking"}],
        "skills": [{"name": "Bread", "keywords": ["sourdough", "rye"]}],
        "references": [{"name": "Bo Reed", "reference": "Splendid"}],
    }
    record = desk.record("ada.json", json.dumps(resume))
    assert (record.name, record.title, record.terms.place) == ("Ada Quill", "Baker", Place("Leeds"))
    assert record.text == (
        "Experience\nBaker, Loaf, 07/2021 - present\n- Ran the ovens\nCook, Crumb, 03/2019 - 06/2021\n\n"
        "Education\nDiploma in Baking, Dale College\n\nSkills\nBread: sourdough, rye"
    )


@pytest.mark.parametrize(
    ("name", "content"), [("cv.xml", EUROPASS_XML), ("cv.json", EUROPASS_JSON)], ids=["xml", "json"]
)
def test_europass_is_written_out_as_a_plain_cv(desk, name, content):
    record = desk.record(name, content)
    assert (record.name, record.entries) == ("Ada Quill", (Entry("languages", ("Polish",), "B2"),))
    assert record.text == (
        "Experience\nBaker, Loaf, 03/2019 - present\n\nLanguages\nPolish (B2)\n\nCertifications\nDriving licence B"
    )


@pytest.mark.parametrize("name", ["job.jsonld", "job.html"])
def test_a_job_posting_gives_text_and_terms(desk, name):
    content = json.dumps({"@graph": [{"@type": "WebSite"}, POSTING]})
    if name.endswith("html"):
        content = f'<script type="application/ld+json">{content}</script><p>Accept cookies</p>'
    record = desk.record(name, content, "job")
    assert (record.id, record.title) == ("41", "Baker")
    assert record.text == "Night work.\n- Shape loaves\n\nQualifications\n- At least 24 months of experience"
    assert record.terms == Terms(
        place=Place("Leeds"),
        pay=Pay(13, 15, "GBP", "hour"),
        hours=("part-time",),
        contract=("temporary",),
        expires=date(2031, 3, 4),
    )


def test_a_job_posting_may_be_microdata(desk):
    page = """<p>Menu</p><div itemscope itemtype="https://schema.org/JobPosting"><h1 itemprop="title">Baker</h1>
    <p itemprop="hiringOrganization" itemscope><b itemprop="description">A chain</b></p>
    <span itemprop="description">Shape loaves</span></div>"""
    record = desk.record("job.html", page, "job")
    assert (record.title, record.text) == ("Baker", "Shape loaves")


def test_a_job_posting_is_not_taken_for_a_cv(desk):
    assert "with the jobs" in desk.refusal("job.json", json.dumps(POSTING))


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="needs the public sample documents")
def test_public_samples_are_read_without_warnings():
    for path in sorted(PUBLIC.glob("formats/*/*")):
        if "image-only" not in path.name:
            (result,) = read_file(path, "job" if "job" in path.name else "cv")
            if "embedded" in path.name:
                assert isinstance(result, Failure) and "no text" in result.reason
            else:
                assert isinstance(result, Document) and not result.record.warnings, path.name


CANDIDATE = """<Candidate xmlns="http://www.europass.eu/1.0" xmlns:hr="http://www.hr-xml.org/3" xmlns:e="e">
<CandidatePerson>
  <PersonName><e:GivenName>Ada</e:GivenName><hr:FamilyName>Holt</hr:FamilyName></PersonName>
  <Communication><Address><e:CityName>Leeds</e:CityName></Address></Communication>
  <hr:BirthDate>1990-01-01</hr:BirthDate><PrimaryLanguageCode name="NORMAL">ger</PrimaryLanguageCode>
</CandidatePerson>
<CandidateProfile languageCode="en">
  <EmploymentHistory><EmployerHistory><hr:OrganizationName>Rye Mill</hr:OrganizationName><PositionHistory>
    <PositionTitle>Head
      baker</PositionTitle>
    <e:EmploymentPeriod><e:StartDate><hr:FormattedDateTime>2018-03-01</hr:FormattedDateTime></e:StartDate>
      <hr:CurrentIndicator>true</hr:CurrentIndicator></e:EmploymentPeriod>
    <e:Description>&lt;ul&gt;&lt;li&gt;Shaped sourdough&lt;/li&gt;&lt;/ul&gt;</e:Description>
  </PositionHistory></EmployerHistory></EmploymentHistory>
  <EducationHistory><EducationOrganizationAttendance>
    <AttendancePeriod><EndDate><hr:FormattedDateTime>2017</hr:FormattedDateTime></EndDate></AttendancePeriod>
    <EducationDegree><hr:DegreeName>Food science</hr:DegreeName></EducationDegree>
    <EducationLevelCode>6</EducationLevelCode>
  </EducationOrganizationAttendance></EducationHistory>
  <e:Licenses><e:License><hr:LicenseTypeCode>B</hr:LicenseTypeCode></e:License></e:Licenses>
  <PersonQualifications><PersonCompetency><CompetencyID>fra</CompetencyID><hr:TaxonomyID>language</hr:TaxonomyID>
    <e:CompetencyDimension><e:Score><hr:ScoreText>B2</hr:ScoreText></e:Score></e:CompetencyDimension>
  </PersonCompetency></PersonQualifications>
  <Skills><SkillsGroup><PersonCompetency><hr:CompetencyName>Excel</hr:CompetencyName></PersonCompetency></SkillsGroup>
  </Skills>
  <Others><Title>Certificates</Title><Other><Title>First aid</Title></Other></Others>
  <Others><Title>References</Title><Other><Title>Ben Okoro, surgeon</Title></Other></Others>
</CandidateProfile></Candidate>"""


def test_europass_since_2020_is_written_out_as_a_plain_cv(desk):
    record = desk.record("cv.xml", CANDIDATE)
    assert (record.name, record.terms.place.name, record.warnings) == ("Ada Holt", "Leeds", ())
    assert record.text.split("\n\n") == [
        "Experience\nHead baker, Rye Mill, 03/2018 - present\n- Shaped sourdough",
        "Education\nFood science, 2017 (bachelor)",
        "Skills\nExcel",
        "Languages\nGerman (native)\nFrench (B2)",
        "Certifications\nDriving licence B\nFirst aid",
    ]
    assert "add it with the cvs" in desk.refusal("cv.xml", CANDIDATE, "job")

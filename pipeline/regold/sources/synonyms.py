"""Query expansion: general English synonyms of a question's words."""

from regold.text.terms import merge_phrases, split_words, stem_word

# Each line: words of a question, then the words that a page may use for the same thing.
_TABLE = """
cfo: financial
subscriber: users subscribers memberships
store shop: locations stores
chip: processor chip
run lead head boss helm charge chief direct: ceo director president chair chairman secretary leader head
run lead head boss helm charge chief direct: governor administrator commissioner chief general principal
leader: president minister chief head
chair chairman chairwoman chairperson: chair chairman chairwoman chairperson
coach manage manager: coach manager
captain armband skipper: captain
own owner parent belong: owner owned parent acquired subsidiary
play sign drive: team club current
team club: team club
dating girlfriend boyfriend partner: partner relationship
married wife husband spouse: spouse married wife husband
stadium arena ballpark ground venue home: stadium arena ballpark ground venue
headquartered headquarters based hq: headquarters headquartered location based
champion winner holder won win title championship ring trophy: champion championship title win won winner honours
member belong part: member membership
country nation state: country state member membership
version release: version release
employee employ staff worker workforce: employees staff
people population populous populated live inhabitant: population populous
biggest largest: largest biggest
highest tallest: highest tallest
most record: most record leading top
scorer goal scored: goalscorer scorer scoring goals
salary earn paid pay: salary paid
sold shipped sales: sold shipped
sponsor: sponsor sponsorship
playoff postseason: playoff postseason
usa america american: us
britain british: uk
judge: justice
justice: judge
appointed: appointed join nominated confirmed
economy: gdp
share percentage: composition percent
richest: wealthiest
os: operating system
series: series champions
make made went go reach qualify: appearances
points: scorer scoring
ring: superbowl champion
held host: host hosted held
money currency: currency
album: album discography
film movie: film filmography
principal boss: principal
preside: president
threes: three pointers
goalscorer: scorer goals
leading: top
pm premier: prime minister premier
sec: secretary
vp: vice president
mp: member parliament
emir amir: emir amir
ruler monarch sovereign: king queen sultan emperor emir amir monarch
kid child children: children child
picture pic photo photograph: photo picture image
song track: song single track
streamed played listened: streamed streams
watched viewed: viewed views watched viewers
liked: likes
follower followed: followers followed
tall height: tall height elevation
high elevation: elevation height high
long length: length long
big size large: area size
far distance: distance
old age: age aged
cost price: price cost priced
worth value valued valuation: worth value valued valuation capitalization
revenue turnover: revenue sales turnover
earning profit: income profit earnings
money: assets funds
work worker: employees staff employs
user: users subscribers accounts
student enrollment enrolment: students enrollment enrolment
seat: seats members
car vehicle: car vehicle automobile
plane airplane aircraft: aircraft airliner
phone smartphone: phone smartphone
processor cpu: processor chip cpu
firm business: company firm business
maker manufacturer produce producer: producer manufacturer produced production
bought buy purchased acquire: acquired acquisition purchased bought
presenter present: host presenter presented
belt: champion championship title
crown: champion title crowned
mvp: valuable
women womens female woman: women female
men mens male man: men male
alive living: living died death
legal: legalized legalised legal
launch release out: released launched release
unemployed jobless: unemployment
grossing: grossed gross
"""
_SYNONYMS_BY_STEM: dict[str, list[str]] = {}
for _line in _TABLE.strip().splitlines():
    _question_words, _, _page_words = _line.partition(":")
    for _word in _question_words.split():
        _SYNONYMS_BY_STEM.setdefault(stem_word(_word), []).extend(_page_words.split())


def get_synonyms(word: str) -> list[str]:
    return _SYNONYMS_BY_STEM.get(stem_word(word), [])


def get_related_words(text: str) -> list[str]:
    return list(dict.fromkeys(related for word in split_words(merge_phrases(text)) for related in get_synonyms(word)))

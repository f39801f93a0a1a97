"""Words that say little about a topic, in folded form."""

# English function words. They are indexed in titles alone.
STOP = frozenset(
    """a about above after again against also am among an and any are aren as at be because been before being
    below between both but by can cannot could couldn did didn do does doesn doing don during each either else
    etc ever few for from further had hadn has hasn have haven having he hence her here hers herself him himself
    his how however i if in into is isn it its itself just let many may me might mine more most much must mustn my
    myself neither no nor not of on once onto or other others ought our ours ourselves own per please quite rather
    same shall she should shouldn since so some such than that the their theirs them themselves then there thereby
    therefore these they this those though although through thus to too toward towards until upon us very via was
    wasn we were weren what whatever when whenever where whereas wherever whether which while who whoever whom
    whose why will with within would wouldn yet you your yours yourself yourselves""".split()
)

# Stop words that name something when they are written in capitals.
ACRONYMS = frozenset(("IT", "US", "WHO"))

# The words that questions are wrapped in. They can be the topic too, so they are indexed and count for less.
FILLER = frozenset(
    """able across actually all almost along already always another anybody anyone anything anywhere around ask
    assist assistance available away become becomes became best better called came certain come comes currently
    describe different done down easily enough especially even every everyone everything exactly explain find get
    gets getting give given gives go goes going good got great happen happened happens hello help hey hi instead
    interested keep kind know known knows like likely look looking looks lot made make makes maybe mean means
    need needed needs never now off often ok okay one ones only out over particular perhaps possible provide
    provided provides put really regarding related said say says see seem seems several show somebody someone
    something sometimes somewhere specific specifically still suggest sure take taken takes tell thank thanks
    thing things think took tried try trying two under up use used uses using usually various want wanted wants
    way ways well went without wondering""".split()
)

# The same for other languages, above all their question words: documents seldom hold those, so they would
# count as rare. Many are English words too, so a list applies only to a query that is in its language.
FOREIGN = tuple(
    frozenset(words.split())
    for words in (
        """aber als am an auch auf aus bei bis das dass dem den denen der des die diese dieser durch ein eine einem
        einen einer eines er es fur gab gibt haben hat hatte ich ihr ihre im in ist kann konnen man mit nach nicht
        oder sein seine seiner sich sie sind uber um und viel viele vom von vor wann war waren warum was welche
        welchem welchen welcher welches wem wen wenn wer werden wie wir wird wo wodurch wofur womit wurde wurden
        zu zum zur""",
        """a al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el en entre era es esta este
        fue fueron ha hay la las le lo los mas o para por puede puedo que quien quienes se ser sobre son su sus
        tiene un una y""",
        """a au aux avec ce ces cette combien comment d dans de des du elle en est et etait il je l la le les ne
        nous on ou par pas peut pour pourquoi qu quand que quel quelle quelles quels qui quoi sa se ses son sont sur
        un une vous""",
        """a ao as com como da das de do dos e em foi na nao nas no nos o onde os ou para por posso quais qual
        quando quantas quanto quantos que quem sao se um uma""",
        """a al alla che chi come con cosa da dei del della delle di dove e gli ha i il in l la le lo nel nella non
        per perche quale quali quando quante quanti quanto si sono su un una""",
        """aan als bij dat de die een en er heeft het hoe hoeveel ik in is kan met naar niet of om op te van voor
        waar waarom wanneer wat welk welke wie wordt zijn""",
        """a al ale ar au ca cand care cat cate cati ce cea cel cine cu cum de din era este fost in la lui mai nu o
        pe pentru sa se si sunt un unde unei unui""",
        """bir bu da daha de hangi hangisidir icin ile kac kadar kim kimdir kimin mi mu nasil ne neden nedir nelerdir
        nerede neydi neyi olan olarak ve veya""",
        "co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto ktory na nie o od po sa sie to w z",
        """а без был была были было в во где для до его ее если же за зачем и из или их к как какая какие каким
        каких каков какова каково какого какое какои каком какую кем когда кого кому которые которыи кто куда ли мы
        на не но о об он она они от по почему при с сколько со у чего чем что чтобы это я""",
        """απο για γιατι ειναι ενα η ηταν και με μια να ο οι ποια ποιεσ ποιο ποιοι ποιον ποιοσ ποσα ποσεσ ποσο ποσοι
        ποτε που πωσ σε στα στη στην στο στον τα τη την τησ τι το τον του τουσ των""",
        "الي التي الذي ان او اي اين علي عن في كان كانت كم كيف لماذا ما ماذا متي مع من هل هو هي",
        """और एक कब कहाँ कहां का कि कितना कितनी कितने किया किस किसके किसने किसे की के कैसे को कौन क्या क्यों गया था थी थे ने
        पर में लिए सा सी से है हैं""",
    )
)

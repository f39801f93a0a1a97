"""Everyday English words. One that an index lacks is missing, not misspelt: `sell` is no typo for `shell`."""

EVERYDAY = frozenset(
    """accept access account action active actor adapt add admin admit adult advice affect afford agent agree ahead aim
    alarm alert alike alive allow alone alter amount angle angry animal annual answer appeal appear apple apply
    area argue arise army arrive artist aside aspect assume attach attack attend author avoid awake award aware
    baby back bad badge bag bake ball band bank bar base basic batch bath battle beach bean bear beat bed beer
    begin belief bell belong belt bench bend bet better bill bind bird birth bit bite black blade blame blank
    blind block blood blow blue board boat body boil bold bond bone bonus book boost boot border borrow boss bot
    bottle bottom bound bowl box boy brain branch brand brave bread break brick bridge brief bright bring broad
    broken brown brush budget bug build bulk bump bundle burn burst bus busy button buy buyer cable cache cake
    call calm camp cancel cap car card care career carry cart case cash cast cat catch cause cell center centre
    chain chair chance change charge chart chase chat cheap cheat check chest chief child chip choice choose
    circle cite city claim class clean clear click client climb clock clone close cloth cloud club clue coach
    coal coast coat code coffee coin cold collect color colour column commit common compare complain contact
    content cook cool copy core corner cost count couple course court cover crack craft crash cream create
    credit crew crime crop cross crowd cure curve custom cut cycle daily damage dance danger dark dash data date
    day dead deal dear death debt decide deep defer degree delay delete demand deny depend deploy depth design
    desk detail device die diet differ dinner direct dirty disk dish doctor dog door dose dot double doubt draft
    drag drain draw dream dress drift drink drive driver drop drug dry dump dust duty eager early earn earth
    ease east easy eat edge edit effect effort egg email empty end enemy energy engine enjoy enter entry equal
    error escape event exact exam exist exit expand expect expert expire export extend extra eye face fact fade
    fail fair fake fall false family fan fancy fare farm fast fault fear fee feed feel fence fetch field fight
    figure file fill film filter final fine finger finish fire firm first fish fit fix flag flash flat fleet
    flight flip float flood floor flow flush fly focus fold folder follow font food foot force forest forget
    fork form format frame fraud free freeze fresh friend front fruit fuel full fun fund future gain game gap
    garden gate gather gear gift girl glad glass goal gold golf grab grade grand grant graph grass gray green
    grey ground group grow guard guess guest guide habit hair half hall halt hand handle hang happy hard harm
    hash hat hate head health hear heart heat heavy height hide high hill hint hire hit hold hole home hook hope
    horse host hotel hour house huge human hunt hurry hurt idea idle image impact import income index inform
    inner input insert inside invite issue item job join joke judge jump key kick kid kill king kit label lack
    lake lamp land lane large last late later laugh launch law layer lazy lead leader leaf leak lean learn lease
    least leave left leg legal lend length less lesson letter level lie life lift light limit line link list
    listen little live load loan local lock log long loop loose lose loss lost loud love low lower luck lunch
    mail main major manage manner map mark market mask mass master match matter meal measure meat media meet
    member memory menu merge mess metal method middle mile milk mind minor minute mirror miss mix mobile mode
    model money month mood moon mount mouse mouth move movie music mute name narrow nation nature near neat nest
    net new news next nice night node noise north nose note notice number nurse object obsolete occur odd offer
    office old open option order outer output owe owner pace pack page paid pain paint pair panel paper parent
    park part party pass past paste patch path pause pay peace peak peer people period permit person pet phase
    phone photo phrase pick piece pile pilot pin pipe pitch place plain plan plane plant plate play player plot
    plug plus point police policy poll pool poor port pose post pound pour power prefer press pretty price print
    prior prize proof proper prove public pull pump pure purge push query queue quick quiet quit quota quote
    race radio rail rain raise range rank rare rate ratio reach react read reader ready real reason recall
    recent record reduce refer refuse region reject relate release rely remain remind remote remove rename
    render renew rent repair repeat reply report reset rest result resume retain retire retry return reuse
    revert review reward rice rich ride right ring rise risk river road rock role roll roof room root rough
    round route row rule run rush safe sail salary sale salt sample sand save scale scan scene school scope
    score screen script scroll seal search season seat second secret secure seed seek select sell seller send
    sense sent serve server set settle shade shake shape share sharp sheet shelf shell shift ship shirt shock
    shoe shoot shop short shot shut sick side sight sign signal silent simple sing single sink site size skill
    skin skip sleep slice slide slip slot slow small smart smell smoke snow social soft soil sold solid solve
    song soon sort sound source south space spam spare speak speed spell spend spin split sport spot spread
    spring stable stack staff stage stale stamp stand star start state status stay steal steam step stick stock
    stone stop store storm story stream street stress strict strike string strip strong stuck study stuff style
    submit sugar suit sum summer supply swap sweet swim switch table tag tail talk tall tank tape target task
    taste tax teach team tear term test text theme thick thin thread threat throw ticket tidy tie tier tight
    time timer tiny tip tired title today token tone tool top topic total touch tough tour town toy trace track
    trade trail train trap trash travel treat tree trend trial trick trim trip truck true trust truth tune turn
    twice type undo union unit unlock update upload upper urgent user valid value vary vendor video view visit
    voice vote wage wait wake walk wall war warm warn wash waste watch water wave weak wear week weight west
    wheel white whole wide width wife wild win wind window wine wing winter wipe wire wise wish woman wood word
    work worker world worry worse worth wrap write writer wrong yard year young zero zone""".split()
)

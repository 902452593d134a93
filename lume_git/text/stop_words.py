"""The small words of each language, as `words` gives them: case-folded, and CJK in pairs."""

STOP_WORDS = {
    "en": """
        a about after again all also am an and any are aren't as at be because been before being
        between both but by can can't could couldn't did didn't do does doesn't doing don't down
        during each else for from had hadn't has hasn't have haven't having he he's her here hers
        him his how i i'd i'll i'm i've if in into is isn't it it's its itself just let's me more
        most much my myself no nor not of off on once only onto or other our ours out over own
        same she she's should so some such than that that's the their theirs them then there
        there's these they they're this those through to too under until up us very was wasn't we
        we'd we'll we're we've were weren't what what's when where whether which while who whom
        whose why will with won't would wouldn't you you're your yours
    """,
    "de": """
        aber als am an auch auf aus bei bin bis das dass dem den der des die doch ein eine einem
        einen einer er es für habe haben hat ich im in ist mit nach nicht noch nur oder sich sie
        sind so um und uns vom von vor war was weil wenn werden wie wir wird wurde zu zum zur über
    """,
    "es": """
        a al como con cuando de del el en es esta este esto está fue ha hay he hemos la las le lo
        los me mi más no nos o para pero por porque que qué se si sin sobre son su sus un una y ya
    """,
    "fr": """
        a au aux avec avons ce ces cette dans de des du elle en est et il ils j'ai je la le les
        leur mais ne nous on ou par pas plus pour que qui sa se ses son sont sur un une vous à été
    """,
    "it": """
        a abbiamo al alla anche che come con da dei del della di e gli ha ho i il in la le lo ma
        mi nel nella non per perché più questo se si sono su un una è
    """,
    "nl": """
        aan als bij dan dat de die dit een en er heb hebben heeft het ik in is maar met naar niet
        nog of om ook op te van voor was wat we wordt ze zijn
    """,
    "pt": """
        a ao as com como da das de do dos e em está eu foi isso mais mas na no nos não o os ou
        para por porque que se sem são um uma é
    """,
    "ru": """
        а без бы был была были было быть в вот все всех вы где да для до его ее если есть еще же
        за и из или им их к как когда кто ли меня мне мы на над нам нас не него нет ни но о об он
        она они оно от по под после потом при про с со так также там то того тоже только тут у
        уже чем что чтобы эта эти это этого этом этот я
    """,
    "zh": """
        的 了 是 在 和 我 我们 你们 他们 这个 那个 一个 一些 这些 这样 因为 所以 但是 然后 如果
        还是 就是 可以 已经 没有 什么 怎么 以及 或者 的是 了一 今天
    """,
    "ja": """
        の は を に が と で です ます まし した して する され れた てい いる いた ある あり
        こと これ それ この その ため から まで ので った って ない なっ には では とに
    """,
    "ko": "그 이 및 등 수 니다 습니 했다 한다 있다 에서 으로 하는 하고 했습 합니 그리 리고",
}

"""A clean table, and ways to look at what was read."""

HEADER = "name,a,b,c\n"
BODY = "s1,1.5,20,-3.25\ns2,2.5,35,4\ns3,0.5,10,1.75\ns4,4,55,-2\ns5,3.5,15,0.25\n"
CLEAN = HEADER + BODY


def cells(table):
    return {column.name: column.texts(slice(None)) for column in table.columns}


def said(table):
    return " ".join(map(str, table.notices))


def european(text):
    return text.replace(",", ";").replace(".", ",")
